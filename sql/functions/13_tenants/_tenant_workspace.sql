-- Every scan by a tenant asks for this. PL/pgSQL sets the expression up once a transaction; inlined, each scan would.
-- All names in it must stay qualified, since a tenant chooses the search path.
create or replace function anchor._tenant_workspace() returns uuid
language plpgsql stable parallel safe as $$
begin
  return anchor._under(anchor._digest(session_user), anchor._workspace());
end
$$;
