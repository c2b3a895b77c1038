create or replace function anchor._postings_without(addresses bigint[], traits integer[], unwanted int8multirange)
returns table (addresses bigint[], traits integer[])
language sql immutable parallel safe as $$
  select coalesce(array_agg(p.address), '{}'), coalesce(array_agg(p.trait), '{}')
  from (select unnest(_postings_without.addresses), unnest(_postings_without.traits)) as p (address, trait)
  where not p.address <@ unwanted
$$;
