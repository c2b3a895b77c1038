create or replace function anchor._revision() returns integer
language sql immutable parallel safe as $$
  select 1
$$;
