-- No vector outlives the text or the audience that it was made for.
create or replace function anchor._drop_stale_vectors() returns trigger
language plpgsql volatile set enable_seqscan = off as $$
begin
  -- The queue first: this waits for a store_vectors that holds the row, whose vectors the next statement then sees.
  delete from anchor.vector_queue as q
  where (q.workspace_id, q.document_id, q.position) = (old.workspace_id, old.document_id, old.position);
  if to_regclass('anchor.vectors') is not null then
    delete from anchor.vectors as v
    where (v.workspace_id, v.document_id, v.position) = (old.workspace_id, old.document_id, old.position);
  end if;
  if tg_op = 'UPDATE' and new.forgotten_at is null then
    insert into anchor.vector_queue (workspace_id, user_id, document_id, position, space)
    select new.workspace_id, new.user_id, new.document_id, new.position, s.space
    from anchor.vector_spaces as s
    where s.workspace_id = new.workspace_id;
  end if;
  return null;
end
$$;

create or replace trigger drop_vectors_of_changed after update on anchor.entries
for each row when (
  (old.title, old.content, old.forgotten_at, old.audience, old.shared, old.document_id, old.position) is distinct from
  (new.title, new.content, new.forgotten_at, new.audience, new.shared, new.document_id, new.position)
) execute function anchor._drop_stale_vectors();

create or replace trigger drop_vectors_of_deleted after delete on anchor.entries
for each row execute function anchor._drop_stale_vectors();
