-- Up to this many vectors, a scan is as quick as a graph and misses nothing.
create or replace function anchor._exact_scan_limit() returns integer
language sql immutable parallel safe as $$
  select 2000
$$;
