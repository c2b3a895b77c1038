-- For operations that name another workspace than the current one.
create or replace function anchor._key_reaches(workspace text) returns boolean
language sql stable as $$
  select coalesce((anchor._key()).workspaces && array[workspace, '*'], true)
$$;
