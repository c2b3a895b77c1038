create or replace function anchor.enter_scope(
  user_name text, workspace text, caller jsonb default null, adapter_revision integer default null
) returns boolean
language plpgsql volatile set search_path = '' as $$
declare
  v_oldest_adapter constant integer := 1;
begin
  if adapter_revision > anchor._revision() then
    perform anchor._refuse('schema_version', 'the database is older than this Anchor', 'Run: anchor db upgrade');
  elsif adapter_revision < v_oldest_adapter then
    perform anchor._refuse('schema_version', 'the database is newer than this Anchor', 'Upgrade anchor-memory.');
  end if;
  return anchor._set_scope(user_name, workspace, caller, true) is not null;
end
$$;

comment on function anchor.enter_scope is
'As use_scope, but for the current transaction only, which is safe behind a connection pooler.
Refuses an adapter that this database does not serve.';
