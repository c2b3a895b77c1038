create or replace function anchor._record_forgetting(
  targets uuid[], lookup text, purge boolean, session text, sender text, everything boolean
) returns anchor.forgettings
language sql volatile as $$
  with first_target as (
    select r.id, r.corpus, r.path, r.content from anchor._readable as r where r.id = targets[1]
  ),
  memory as (
    select t.id, t.content from first_target as t where t.corpus = 'memory' and lookup is not null
  ),
  claims as materialized (
    select c.* from memory as m, anchor._memory_claims(m.id) as c
  )
  insert into anchor.forgettings as f (at, purged, audience, memory_id, gists, clues, clues_needed, path, sender, everything)
  -- One that waited in a spool must spare what was said after it.
  select case when anchor._caller() ? 'late' then anchor._now() else clock_timestamp() end,
    purge, anchor._audience(), (select m.id from memory as m),
    array(select c.gist from claims as c union select anchor._wording(m.content) from memory as m),
    -- After a purge only a gist can match, and the sentence's longest word is clue enough.
    array(
      select distinct anchor._clue(t.term) from claims as c,
        lateral (select term from unnest(c.terms) as term order by length(term) desc, term limit case when purge then 1 end) as t
    ),
    case when purge then 1 else coalesce((select min(anchor._terms_needed(c.terms)) from claims as c), 1) end,
    case when session is not null then
      coalesce((select t.path from first_target as t), anchor._session_path(anchor._caller() ->> 'agent', session))
    end,
    _record_forgetting.sender, _record_forgetting.everything
  returning f.*
$$;
