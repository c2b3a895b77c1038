-- Days since 1970 in UTC, held to 16 bits.
create or replace function anchor._day(at timestamptz) returns integer
language sql immutable parallel safe as $$
  select least(greatest(floor(date_part('epoch', at at time zone interval '0') / 86400), 0), 65535)::integer
$$;
