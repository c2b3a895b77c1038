-- When the caller spoke, which for a call that waited in a spool is not when it arrives.
create or replace function anchor._now() returns timestamptz
language sql stable parallel safe as $$
  select least((anchor._caller() ->> 'at')::timestamptz, now())
$$;
