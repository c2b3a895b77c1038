-- Counts skips by reason. Those with no reason given were there already.
create or replace function anchor._tally(reasons text[], skipped integer) returns jsonb
language sql immutable parallel safe as $$
  select coalesce(jsonb_object_agg(t.reason, t.count), '{}')
  from (
    select r.reason, count(*)
    from unnest(reasons || array_fill('duplicate'::text, array[skipped - coalesce(cardinality(reasons), 0)])) as r (reason)
    group by r.reason
  ) as t
$$;
