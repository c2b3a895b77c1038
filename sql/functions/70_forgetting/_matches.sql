-- The sentences of some entries that say what was forgotten. After a purge, a run of a sentence's terms that hashes to
-- one of the act's gists stands in for the claim.
create or replace function anchor._matches(acts anchor.forgettings[], entries anchor.entries[])
returns table (act uuid, entry_id uuid, claim text, claim_terms text[], sentence text, sentence_terms text[])
language sql stable as $$
  with said as materialized (
    select row_number() over () as said, b.ids[c.n] as id, c.*
    from (select array_agg(e.id) as ids, array_agg(e.content) as texts from unnest(entries) as e) as b, anchor._claims(b.texts) as c
  ),
  claims as materialized (
    select row_number() over () as claim, a.id as act, m.type is not null and length(m.content) <= 300 as is_summary, c.*
    from unnest(acts) as a, anchor._entry(a.memory_id) as m,
      anchor._claims(anchor._statements(a.memory_id), array(select distinct s.language from said as s)) as c
  ),
  purged as materialized (
    select a.id, a.gists, a.clues from unnest(acts) as a where (anchor._entry(a.memory_id)).content is null
  ),
  -- Full joins are never planned as nested loops.
  near as materialized (
    select c.claim, s.said
    from (select c.claim, c.language, anchor._terms_needed(c.terms) as needed, unnest(c.terms) as term from claims as c) as c
    full join (select s.said, s.language, unnest(s.terms) as term from said as s) as s using (term, language)
    group by c.claim, c.needed, s.said
    having count(*) >= c.needed
  ),
  pairs as materialized (
    select c.act, s.id, c.sentence as claim, c.terms, c.is_summary, s.sentence, s.sequence, s.language
    from near full join claims as c using (claim) full join said as s using (said)
    union
    select p.id, s.id, null, s.run, false, s.sentence, s.sequence, s.language
    from (select p.id, unnest(p.gists) as gist from purged as p) as p
    full join (
      select s.*, run from said as s, generate_subscripts(s.sequence, 1) as first,
        generate_series(first, least(first + 24, cardinality(s.sequence))) as last,
        anchor._term_set(case when last - first < 24 then s.sequence[first:last] else s.sequence end) as run
      where exists (select from purged) and (last - first < 24 or first = 1)
        and array(select anchor._clue(unnest(s.terms))) && array(select unnest(p.clues) from purged as p)
    ) as s on p.gist = anchor._digest(s.run::text)
  )
  select p.act, p.id, p.claim, p.terms, p.sentence, p.sequence from pairs as p
  where case when num_nulls(p.act, p.id) = 0 then anchor._restates(p.claim, p.terms, p.is_summary, p.sentence, p.sequence, p.language) end
$$;
