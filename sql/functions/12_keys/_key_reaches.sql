-- For operations that name another workspace than the current one. A direct connection, whose key is null, reaches all.
create or replace function anchor._key_reaches(key anchor.keys, workspace text) returns boolean
language sql immutable as $$
  select coalesce(key.workspaces && array[workspace, '*'], true)
$$;
