create or replace function anchor._caller() returns jsonb
language sql stable parallel safe as $$
  select coalesce(nullif(current_setting('anchor.caller', true), ''), '{"owner": true}')::jsonb
$$;
