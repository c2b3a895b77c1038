-- A goal or task that was last confirmed before this has decayed. It moves by whole days, for the prompt cache's sake.
create or replace function anchor._fresh_since() returns timestamptz
language sql stable parallel safe as $$
  select date_trunc('day', anchor._now(), anchor._time_zone()) - interval '336 hours'
$$;
