create or replace function anchor._queues() returns jsonb
language sql stable as $$
  select jsonb_strip_nulls(jsonb_build_object('embedding', min(waiting.count)))
  from anchor.vector_spaces as s, lateral (
    select count(*) from anchor.vector_queue as q where q.workspace_id = s.workspace_id and q.space = s.space
  ) as waiting
  where s.workspace_id = anchor._scope()
$$;
