create or replace function anchor._queue_new_entries() returns trigger
language plpgsql volatile set enable_hashjoin = off set enable_mergejoin = off as $$
begin
  insert into anchor.vector_queue (workspace_id, user_id, document_id, position, space)
  select e.workspace_id, e.user_id, e.document_id, e.position, s.space
  from added as e
  join anchor.vector_spaces as s on s.workspace_id = e.workspace_id
  where e.forgotten_at is null;
  return null;
end
$$;

create or replace trigger queue_for_vectors after insert on anchor.entries
referencing new table as added
for each statement execute function anchor._queue_new_entries();
