create or replace function anchor._audience() returns text
language sql stable parallel safe as $$
  select coalesce(nullif(current_setting('anchor.audience', true), ''), 'owner')
$$;
