create or replace function anchor.key_list()
returns table (
  id uuid, name text, user_name text, permission text, workspaces text[], scopes text[],
  created_at timestamptz, expires_at timestamptz, revoked_at timestamptz
)
language sql stable set search_path = '' as $$
  select k.id, k.name, k.user_name, k.permission, k.workspaces, k.scopes, k.created_at, k.expires_at, k.revoked_at
  from anchor.keys as k
  where anchor._scope() is not null and k.user_id = anchor._user() and anchor._may_manage(k)
  order by k.created_at, k.id
$$;

comment on function anchor.key_list is 'The current user''s keys, oldest first, without their secrets.';
