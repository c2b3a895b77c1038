-- In place of foreign keys, which would have every write lock the space's row.
create or replace function anchor._empty_vector_space() returns trigger
language plpgsql volatile as $$
begin
  delete from anchor.vector_queue as q where q.workspace_id = old.workspace_id and q.space = old.space;
  if to_regclass('anchor.vectors') is not null then
    delete from anchor.vectors as v where v.workspace_id = old.workspace_id and v.space = old.space;
  end if;
  return null;
end
$$;

create or replace trigger empty_space after delete on anchor.vector_spaces
for each row execute function anchor._empty_vector_space();
