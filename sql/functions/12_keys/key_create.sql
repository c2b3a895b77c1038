create or replace function anchor.key_create(
  permission text, name text default null, workspaces text[] default null, scopes text[] default null,
  expires_at timestamptz default null, out id uuid, out key text
)
language plpgsql volatile set search_path = '' as $$
declare
  v_key anchor.keys;
begin
  perform anchor._scope();
  if (permission in ('read', 'write', 'admin')) is not true then
    perform anchor._refuse('invalid_input', format('%L is not a permission', permission), 'Use read, write or admin.');
  elsif expires_at <= now() then
    perform anchor._refuse('invalid_input', 'the key would have expired already', 'Give a time in the future.');
  end if;
  v_key.workspaces := nullif(workspaces, '{}');
  if coalesce(v_key.workspaces[1], '*') = '*' then
    v_key.workspaces := current_setting('anchor.workspace_name') || v_key.workspaces;
  end if;
  v_key.scopes := coalesce(anchor._sorted_scopes(scopes), anchor._scopes());
  v_key.expires_at := coalesce(expires_at, (anchor._key()).expires_at);
  if not anchor._may_manage(v_key) then
    perform anchor._refuse('forbidden', 'a new key cannot give more than its maker has',
      'Ask as the owner, and keep to your own workspaces, scopes and expiry.');
  end if;

  -- Two random UUIDs are 244 bits from the server's strong generator.
  key := 'anc_' || translate(
    encode(uuid_send(anchor._user()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()), 'base64'), '+/', '-_'
  );
  insert into anchor.keys as k (digest, user_name, name, permission, workspaces, scopes, expires_at)
  values (
    encode(sha256(convert_to(key, 'UTF8')), 'hex'), current_setting('anchor.user_name'), name, permission,
    v_key.workspaces, v_key.scopes, v_key.expires_at
  )
  returning k.id into id;
end
$$;

comment on function anchor.key_create is
'Makes a read, write or admin key for anchor serve, and shows it this once. It belongs to the current user, and to
the current workspace unless others are named (* for all).
  select key from anchor.key_create(''write'', ''laptop'');';
