-- One passage for each entry worth scoring, with its exact word score: the seeds, the messages around the
-- leading seeds, what was said on the dates asked about, and the nearest in meaning.
create or replace function anchor._candidates(
  q anchor._query, f anchor._filters, seeds anchor._seed[], leads anchor._seed[], nearest jsonb, most integer
)
returns table (
  address bigint, start integer, length integer, at timestamptz, corpus text, traits integer, own float8, session float8,
  meaning float8, phrases integer, is_named boolean
)
language sql stable as $$
  with proposed (address, own, session, terms_read, meaning) as (
    select s.address, s.own, s.session, s.terms_read, null::float8 from unnest(seeds) as s
    union all
    select ((s.address >> 10) + unnest('{-1,1,2}'::integer[])) << 10 | 1, 0, s.session, 0, null from unnest(leads) as s
    union all
    select anchor._address((n ->> 0)::integer, (n ->> 1)::integer, (n ->> 2)::integer), 0, 0, 0, (n ->> 3)::float8
    from jsonb_array_elements(nearest) as n
    union all
    (select d.address, 0, 0, 0, null
    from (select span from unnest(q.dates) as span order by span desc) as spans, lateral (
      select anchor._address(p.document_id, p.position, 1) as address
      from anchor.passages as p
      where p.workspace_id = q.workspace_id and p.passage = 1 and p.start = 1 and p.at >= lower(span) and p.at < upper(span)
        and p.corpus = any (f.corpora) and (q.audiences is null or p.audience = any (q.audiences))
        and exists (select from anchor._admitted(anchor._address(p.document_id, p.position, 1), f) offset 0)
      order by p.at desc
      limit most) as d
    limit most)
  ),
  entries as (
    select distinct on (c.address >> 10) c.address, c.own, c.session, c.terms_read,
      max(c.meaning) over (partition by c.address >> 10) as meaning
    from proposed as c
    order by c.address >> 10, c.own desc, c.meaning desc nulls last, c.session desc, c.address
  ),
  patterns as materialized (
    select ' ' || t.term || ' ' as pattern, t.weight / 16 as weight, t.n
    from unnest(q.terms, q.weights) with ordinality as t (term, weight, n)
  )
  select c.address, p.start, p.length, p.at, p.corpus, p.traits,
    c.own + case when c.terms_read < cardinality(q.terms) then (p.traits & 31) * (
      select coalesce(sum(t.weight), 0) from patterns as t where t.n > c.terms_read and strpos(p.terms, t.pattern) > 0
    ) else 0 end,
    c.session, c.meaning,
    case when c.own > 0 and q.phrases <> '{}'
      then (select count(*) from unnest(q.phrases) as phrase where strpos(p.terms, phrase) > 0)::integer else 0 end,
    -- A note about someone counts as much as what they said.
    p.terms like any (case when p.corpus = 'sessions'
      then array(select '% @' || name || ' %' from unnest(q.speakers) as name)
      else array(select '% ' || anchor._stem(name, 'pg_catalog.english_stem') || ' %' from unnest(q.speakers) as name) end)
  from entries as c, lateral (
    select * from anchor.passages as p
    where p.workspace_id = q.workspace_id and p.document_id = (c.address >> 32)::integer
      and p.position = ((c.address >> 10) & 4194303)::integer and p.passage = (c.address & 1023)::integer
    limit 1) as p
  where p.corpus = any (f.corpora) and (q.audiences is null or p.audience = any (q.audiences))
  offset 0
$$;
