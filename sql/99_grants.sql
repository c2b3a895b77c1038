-- Routines are open to everyone until revoked. Those of an extension kept in our schema are left alone.
do $$
declare
  v_routines text := (
    select string_agg(p.oid::regprocedure::text, ', ')
    from pg_catalog.pg_proc p
    where p.pronamespace = 'anchor'::regnamespace
      and not exists (
        select from pg_catalog.pg_depend d
        where d.classid = 'pg_catalog.pg_proc'::regclass and d.objid = p.oid and d.deptype in ('e', 'i')
      )
  );
begin
  if v_routines is not null then
    execute format('revoke execute on routine %s from public', v_routines);
  end if;
end
$$;

-- Tenants get what an upgrade has added.
do $$
declare
  v_tenants regrole;
begin
  for v_tenants in
    select p.polroles[1] from pg_catalog.pg_policy as p where p.polrelid = to_regclass('anchor.workspaces') and not p.polpermissive
  loop
    perform anchor.admit_tenants(v_tenants);
  end loop;
end
$$;
