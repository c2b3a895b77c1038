create or replace function anchor._queues() returns jsonb
language sql stable as $$
  select '{}'::jsonb
$$;
