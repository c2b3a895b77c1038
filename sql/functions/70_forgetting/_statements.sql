-- The sentences of an entry and its earlier versions that are worth looking for elsewhere, up to 200 characters of each.
-- A memory's only sentence always is. Other text has small talk and code in it, which unrelated messages share. There a
-- sentence must be most of the text, or read like a fact; in a long message, like one with a name or number.
create or replace function anchor._statements(entry_id uuid) returns text[]
language sql stable as $$
  select coalesce(array_agg(distinct case
    when length(c.sentence) > 200 then regexp_replace(left(c.sentence, 200), '^\S{1,20} | \S{1,20}$', '', 'g') else c.sentence
  end), '{}')
  from anchor._entry(entry_id) as e, lateral (
    select c.sentence, cardinality(c.terms)::numeric / sum(cardinality(c.terms)) over (partition by c.n) as share,
      cardinality(anchor._substance(c.terms)) as substance, c.sentence ~* '\m(i|we|my|our|user|owner)\M' as is_personal
    from anchor._claims(array(
      select left(case when e.type is null then regexp_replace(v.content, '```.*?(```|$)', '', 'g') else v.content end, 10000)
      from anchor._chain(e, true) as v
    )) as c
  ) as c
  where case
    when c.share = 1 and e.type is not null then true
    when c.share < 1 and c.sentence ~ '^(\s\s|[/#`])|[{}<>=]|\w\(' then false
    when c.share > 0.5 and c.substance >= 2 then true
    when e.role = 'assistant' or c.sentence ~ '[?:,]\s*$' then false
    when c.substance >= 3 - (c.is_personal or c.sentence ~ '\d')::integer and anchor._names(c.sentence) <> '{}' then true
    when e.type is null and length(e.content) > 500 then false
    when c.sentence ~* '\m(you|your|it|that|this|them)\M|\m(am|m|been) \w+ing\M' then c.substance >= 4
    else c.substance >= case
      when c.sentence ~* '\m(i.m|(i|user) (?!was|feel)\w+) (an? )?(?!happy|proud|curious|stuck|\w+ful\M)\w+(?<!ed)$' then 1
      when c.is_personal then 2 when e.type is not null then 3 else 4
    end
  end
$$;
