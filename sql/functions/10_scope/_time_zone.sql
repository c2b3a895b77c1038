create or replace function anchor._time_zone() returns text
language sql stable parallel safe as $$
  select coalesce(anchor._caller() ->> 'timeZone', current_setting('TimeZone'))
$$;
