create or replace function anchor._queues() returns jsonb
language sql stable as $$
  select jsonb_strip_nulls(jsonb_build_object('embedding', min(waiting.count),
    'extraction', (select sum(u.entry_count - u.position) from anchor._unread('rules') as u),
    'model', (
      select sum(u.entry_count - u.position) from anchor._unread('model') as u
      where exists (select from anchor.extraction as x where x.workspace_id = anchor._scope() and x.extractor = 'model')
    )
  ))
  from anchor.vector_spaces as s, lateral (
    select count(*) from anchor.vector_queue as q where q.workspace_id = s.workspace_id and q.space = s.space
  ) as waiting
  where s.workspace_id = anchor._scope()
$$;
