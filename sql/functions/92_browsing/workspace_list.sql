create or replace function anchor.workspace_list() returns table (name text, created_at timestamptz)
language sql stable set search_path = '' as $$
  select w.name, w.created_at
  from anchor.workspaces as w
  where anchor._scope() is not null and w.user_id = anchor._user()
    and (select anchor._unscoped(anchor._audience()) = 'owner') and anchor._key_reaches((select anchor._key()), w.name)
  order by w.name
  limit 1000
$$;

comment on function anchor.workspace_list is
'Up to 1,000 of the user''s workspaces, by name. Only for the owner in private, and only those that the caller''s key reaches.';
