set local check_function_bodies = off;

-- Frozen from sql/99_grants.sql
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
