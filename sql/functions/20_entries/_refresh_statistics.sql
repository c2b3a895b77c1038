-- A plan that was cached while a table was tiny may read all of it, and autovacuum takes a minute to notice an
-- import. So each time the entries double, the writer analyses the tables, which also drops those plans.
create or replace function anchor._refresh_statistics() returns trigger
language plpgsql volatile as $$
declare
  v_tables text;
begin
  if pg_relation_size(tg_relid) > (select (2 * c.relpages::bigint + 8) * 8192 from pg_catalog.pg_class as c where c.oid = tg_relid) then
    select string_agg(format('anchor.%I', c.relname), ', ') into v_tables
    from pg_catalog.pg_class as c
    where c.relnamespace = 'anchor'::regnamespace and c.relkind = 'r' and pg_has_role(c.relowner, 'usage');
    if v_tables is not null then
      execute 'analyze (skip_locked) ' || v_tables;
    end if;
  end if;
  return null;
end
$$;

-- Triggers fire in the order of their names, and this one comes after those that fill the index.
create or replace trigger statistics_refreshed after insert on anchor.entries
for each statement execute function anchor._refresh_statistics();
