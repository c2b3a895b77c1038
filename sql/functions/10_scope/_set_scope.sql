-- Ids derive from the names, so entering a new scope writes nothing. A relinked workspace keeps its id,
-- and its former name then derives the next free one.
create or replace function anchor._set_scope(user_name text, workspace text, caller jsonb, is_local boolean)
returns uuid
language plpgsql volatile as $$
declare
  v_user uuid := anchor._digest(_set_scope.user_name);
  v_workspace uuid;
  v_scopes text[];
  v_attempt integer := 0;
  v_unused text;
begin
  if (length(_set_scope.user_name) between 1 and 256 and length(_set_scope.workspace) between 1 and 256) is not true then
    perform anchor._refuse('invalid_input', 'the user and the workspace need names', 'Give each 1 to 256 characters.');
  end if;
  -- An assignment is much cheaper than perform, and every call passes through here.
  v_unused := set_config('anchor.user_id', v_user::text, is_local)
    || set_config('anchor.user_name', _set_scope.user_name, is_local)
    || set_config('anchor.workspace_name', _set_scope.workspace, is_local)
    || set_config('anchor.caller', coalesce(caller::text, ''), is_local);
  if caller ? 'scopes' then
    v_scopes := anchor._sorted_scopes(array(select jsonb_array_elements_text(caller -> 'scopes')));
  end if;
  if caller ? 'queuedWith' then
    v_scopes := anchor._check_queued(caller -> 'queuedWith', _set_scope.workspace, v_scopes);
  end if;
  if caller ? 'key' then
    v_scopes := anchor._check_key(caller, _set_scope.workspace, v_scopes);
  end if;
  v_unused := set_config('anchor.scopes', coalesce(array_to_string(v_scopes, ','), ''), is_local)
    || set_config('anchor.audience', anchor._audience_of(anchor._caller()), is_local);

  select w.workspace_id into v_workspace
  from anchor.workspaces as w
  where w.user_id = v_user and w.name = _set_scope.workspace;
  if v_workspace is null then
    -- Policies do the confining. This only explains an empty memory, and costs a known workspace nothing.
    if _set_scope.user_name <> session_user and anchor._is_tenant() then
      perform anchor._refuse('forbidden', format('this login reaches only the user %s', session_user),
        format('Pass --user %1$s, or set the plugin''s identity.externalId to %1$s.', session_user));
    end if;
  end if;
  while v_workspace is null loop
    v_workspace := anchor._under(v_user, anchor._digest(v_attempt::text || '/' || _set_scope.workspace));
    if exists (select from anchor.workspaces as w where w.workspace_id = v_workspace and w.name <> _set_scope.workspace) then
      v_workspace := null;
      v_attempt := v_attempt + 1;
    end if;
  end loop;
  return set_config('anchor.workspace_id', v_workspace::text, is_local)::uuid;
end
$$;
