-- subject is the one entry that the act names, if it names one.
create or replace function anchor._record_forgetting(subject uuid, purge boolean, path text, sender text, everything boolean)
returns anchor.forgettings
language sql volatile as $$
  with claims as materialized (
    select c.* from anchor._statements(subject) as statements, anchor._claims(statements, anchor._stemmers(statements)) as c
  )
  insert into anchor.forgettings as f (at, purged, audience, memory_id, gists, clues, clues_needed, path, sender, everything)
  -- One that waited in a spool must spare what was said after it.
  select case when anchor._caller() ? 'late' then anchor._now() else clock_timestamp() end,
    purge, anchor._audience(), subject,
    array(select c.gist from claims as c union select anchor._wording((anchor._entry(subject)).content) where subject is not null),
    -- After a purge only a gist can match, and the sentence's longest word is clue enough.
    array(
      select distinct anchor._clue(t.term) from claims as c,
        lateral (select term from unnest(c.terms) as term order by length(term) desc, term limit case when purge then 1 end) as t
    ),
    case when purge then 1 else coalesce((select min(anchor._terms_needed(c.terms)) from claims as c), 1) end,
    _record_forgetting.path, _record_forgetting.sender, _record_forgetting.everything
  returning f.*
$$;
