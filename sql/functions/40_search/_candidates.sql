-- The best seed of each entry, with the terms that the lists left out scored from its text.
create or replace function anchor._candidates(q anchor._query, f anchor._filters, seeds anchor._seed[])
returns table (
  address bigint, start integer, length integer, at timestamptz, corpus text, traits integer,
  own float8, session float8, meaning float8, cosine float8, phrases integer, is_named boolean
)
language sql stable as $$
  with entries as (
    select s.address >> 10 as entry, max(s.session) as session, max(s.meaning) as meaning, max(s.cosine) as cosine,
      max(array[s.own, s.terms_read, s.meaning, -(s.address & 1023)]) as best
    from unnest(seeds) as s
    group by 1
  ),
  patterns as materialized (
    select ' ' || t.term || ' ' as pattern, t.weight / 16 as weight, t.n
    from unnest(q.terms, q.weights) with ordinality as t (term, weight, n)
  )
  select c.entry << 10 | p.passage, p.start, p.length, p.at, p.corpus, p.traits,
    c.best[1] + case when c.best[2] < (select cardinality(q.terms)) then (p.traits & 31) * (
      select coalesce(sum(t.weight), 0) from patterns as t where t.n > c.best[2] and strpos(p.terms, t.pattern) > 0
    ) else 0 end,
    c.session, c.meaning, c.cosine,
    (select count(*) from unnest(q.phrases) as phrase where strpos(p.terms, phrase) > 0)::integer,
    -- A note about someone counts as much as what they said.
    case when p.corpus = 'sessions'
      then substr(p.terms, strpos(p.terms, ' @'))
        like any (array(select '% @' || name || ' %' from unnest(q.speakers) as name))
      else p.terms like any (array(select '% ' || name || ' %' from unnest(q.speaker_stems) as name))
    end
  from entries as c, lateral (
    select * from anchor.passages as p
    where p.workspace_id = q.workspace_id and p.document_id = (c.entry >> 22)::integer
      and p.position = (c.entry & 4194303)::integer and p.passage = -c.best[4]::integer
    limit 1) as p
  where array_position(f.corpora, p.corpus) > 0 and (q.audiences is null or p.audience = any (q.audiences))
  offset 0
$$;
