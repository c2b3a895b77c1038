-- Lets the schema's owner run pg_dump --enable-row-security and get every row, where the scope alone would give none.
-- It is declared immutable so that the planner folds it away: beside "or false" the scope still leads an index scan.
-- A plan cannot outlive the answer, since pg_dump's statements keep none.
create or replace function anchor._is_dump() returns boolean
language plpgsql immutable parallel safe as $$
begin
  -- PGAPPNAME may have renamed it, which must not make for an empty dump.
  if (current_setting('transaction_read_only') = 'on' and (
    current_setting('application_name') = 'pg_dump'
    or current_setting('synchronize_seqscans') = 'off' and current_query() ~ '^(COPY .* TO stdout;$|DECLARE _pg_dump_cursor )'
  )) is not true then
    return false;
  elsif not pg_has_role((select n.nspowner from pg_catalog.pg_namespace as n where n.nspname = 'anchor'), 'usage') then
    raise exception 'only the owner of the schema anchor can dump it'
      using errcode = 'AN003', hint = 'To save one workspace, run: anchor export';
  end if;
  return true;
end
$$;

do $$
declare
  v_table regclass;
begin
  for v_table in select c.oid from pg_catalog.pg_class as c where c.relnamespace = 'anchor'::regnamespace and c.relforcerowsecurity loop
    execute format('create policy dump on %s for select using (anchor._is_dump())', v_table);
  end loop;
end
$$;
