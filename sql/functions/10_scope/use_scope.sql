create or replace function anchor.use_scope(user_name text, workspace text, caller jsonb default null) returns uuid
language sql volatile set search_path = '' as $$
  select anchor._set_scope(use_scope.user_name, use_scope.workspace, use_scope.caller, false)
$$;

comment on function anchor.use_scope is
'Chooses the user and workspace for the rest of this session, and returns the workspace''s id.
Without a caller you are the owner in private. To see what someone else would:
  select anchor.use_scope(''ana'', ''home'', ''{"sender": "telegram:222"}'');';
