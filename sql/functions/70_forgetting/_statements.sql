-- The sentences of an entry and its earlier versions that are worth looking for elsewhere, up to 200 characters of each.
-- A memory's only sentence always is. Other text has small talk in it, which many unrelated messages share.
create or replace function anchor._statements(entry_id uuid) returns text[]
language sql stable as $$
  select coalesce(array_agg(distinct case
    when length(c.sentence) > 200 then regexp_replace(left(c.sentence, 200), '^\S{1,20} | \S{1,20}$', '', 'g') else c.sentence
  end), '{}')
  from anchor._entry(entry_id) as e, lateral (
    select c.sentence, cardinality(c.terms)::numeric / sum(cardinality(c.terms)) over (partition by c.n) as share,
      (select count(*) from unnest(c.terms) as term where not (anchor._is_chatter(term) or anchor._is_filler(term))) as substance
    from anchor._claims(array(select left(v.content, 10000) from anchor._chain(e, true) as v)) as c
  ) as c
  where c.share = 1 and e.type is not null
    or c.share > 0.5 and c.substance >= 2
    or e.role is distinct from 'assistant' and c.sentence !~ '\?$' and (
      c.substance >= 4
      or c.sentence !~* '\m(you|your|it|that|this|them)\M' and (
        c.substance >= 3 and e.type is not null
        or c.substance >= 2 and c.sentence ~ '\S \S+ \S+ \S|\d' and anchor._names(c.sentence) <> '{}'
        or c.substance >= 1 and c.sentence ~* '\m(i.m|i.ve|(i|we|my|our|user|owner) \S+) \S'
      )
    )
$$;
