-- Opens one table to tenants, under a further policy that goes by the login, which no statement can change.
create or replace function anchor._confine(target regclass, tenants regrole) returns void
language plpgsql volatile as $$
declare
  v_user constant text := 'anchor._digest(session_user)';
  v_rule text := format('user_id = (select %s)', v_user);
  v_column name;
begin
  -- Keys lead with the workspace. Held to its own range there, a tenant can neither collide with another's row nor
  -- have an index scan touch one and count it.
  if target = 'anchor.workspaces'::regclass then
    v_rule := v_rule || format(
      ' and workspace_id between (select anchor._under(%1$s, %2$L)) and (select anchor._under(%1$s, %3$L))',
      v_user, repeat('0', 32), repeat('f', 32)
    );
  elsif exists (select from pg_attribute as a where a.attrelid = target and a.attname = 'workspace_id') then
    v_rule := 'workspace_id = (select anchor._tenant_workspace())';
  end if;
  execute format('drop policy if exists %s on %s', tenants, target);
  execute format('create policy %1$s on %2$s as restrictive to %1$s using (%3$s)', tenants, target, v_rule);
  execute format('grant select, insert, update, delete on %s to %s', target, tenants);

  -- Row estimates ignore policies, so explain would give away the values that the planner has sampled.
  for v_column in
    select a.attname from pg_attribute as a
    where a.attrelid = target and a.attname <> 'corpus' and (a.atttypid = 'text'::regtype or a.attname in ('fingerprint', 'digest'))
  loop
    execute format('alter table %s alter %I set statistics 0', target, v_column);
  end loop;
end
$$;
