-- An insert into the view passes through none of our functions, and may be the first write of its workspace.
create or replace function anchor._id_by_hand() returns uuid
language sql volatile as $$
  select anchor._begin_write();
  select gen_random_uuid()
$$;
