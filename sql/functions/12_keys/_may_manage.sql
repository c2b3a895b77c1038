-- A call makes, lists and revokes only keys that give no more than it has itself.
create or replace function anchor._may_manage(other anchor.keys) returns boolean
language sql stable as $$
  select anchor._unscoped(anchor._audience()) = 'owner'
    and (anchor._scopes() is null or coalesce(other.scopes <@ anchor._scopes(), false))
    and (own.id is null or (
      ('*' = any (own.workspaces) or other.workspaces <@ own.workspaces)
      and coalesce(other.expires_at, 'infinity') <= coalesce(own.expires_at, 'infinity')
    ))
  from anchor._key() as own
$$;
