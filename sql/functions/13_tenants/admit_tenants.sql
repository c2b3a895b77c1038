create or replace function anchor.admit_tenants(tenants regrole) returns void
language plpgsql volatile set search_path = '' set client_min_messages = error as $$
declare
  v_relation record;
begin
  if has_schema_privilege(tenants, 'anchor', 'create') then
    perform anchor._refuse('invalid_input', format('%s has the rights of the schema''s owner', tenants),
      'Give a role with no rights: create role anchor_tenants;');
  end if;
  if exists (select from pg_extension as e where e.extname = 'vector' and e.extversion !~ '^0\.[0-7]\.') then
    perform anchor._create_vectors();  -- A tenant could not.
  end if;
  execute format('grant usage on schema anchor to %s', tenants);
  execute format('grant usage on all sequences in schema anchor to %s', tenants);
  execute format('grant execute on all functions in schema anchor to %s', tenants);
  for v_relation in
    select c.oid::regclass as name, c.relkind from pg_class as c
    where c.relnamespace = 'anchor'::regnamespace and (c.relkind = 'v' or c.relforcerowsecurity)
  loop
    if v_relation.relkind = 'v' then
      execute format('grant select, insert, update, delete on %s to %s', v_relation.name, tenants);
    else
      perform anchor._confine(v_relation.name, tenants);
    end if;
  end loop;
end
$$;

comment on function anchor.admit_tenants is
'Lets each login that is a member of a role use Anchor as the user of its own name, and as no other.
Run it as the schema''s owner, and again after a restore or after installing pgvector.
  select anchor.admit_tenants(''anchor_tenants'');';
