-- As _workspace, but a missing scope is an error rather than an empty memory.
create or replace function anchor._scope() returns uuid
language sql stable as $$
  select case
    when anchor._workspace() is not null then anchor._workspace()
    when anchor._refuse('no_scope', 'no scope is set', 'Run: select anchor.use_scope(''USER'', ''WORKSPACE''); The table anchor.workspaces has the names.') then null
  end
$$;
