create or replace function anchor._is_tenant() returns boolean
language sql stable as $$
  select row_security_active('anchor.workspaces') and exists (
    select from pg_catalog.pg_policy as p
    where p.polrelid = 'anchor.workspaces'::regclass and not p.polpermissive and pg_has_role(p.polroles[1], 'usage')
  )
$$;
