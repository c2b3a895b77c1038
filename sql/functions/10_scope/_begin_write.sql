create or replace function anchor._begin_write() returns void
language plpgsql volatile as $$
begin
  if anchor._caller() -> 'incognito' = 'true' then
    perform anchor._refuse('forbidden', 'nothing is stored from an incognito session', 'Say it in an ordinary one.');
  elsif anchor._audience() = 'nobody' then
    perform anchor._refuse('forbidden', 'the sender is unknown, so nothing can be stored', 'Name the caller''s sender or group.');
  end if;
  perform anchor._lock_workspace(false);
  if not exists (select from anchor.workspaces as w where w.workspace_id = anchor._workspace()) then
    insert into anchor.workspaces (workspace_id, user_id, user_name, name)
    values (anchor._workspace(), anchor._user(), current_setting('anchor.user_name'), current_setting('anchor.workspace_name'))
    on conflict do nothing;
  end if;
end
$$;
