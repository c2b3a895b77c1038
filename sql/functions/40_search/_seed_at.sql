-- A seed whose words are yet to be scored.
create or replace function anchor._seed_at(address bigint, session float8) returns anchor._seed
language sql immutable parallel safe as $$
  select (address, 0, session, 0, null, null)::anchor._seed
$$;
