create or replace function anchor.vector_upkeep(out statement text)
language plpgsql stable set search_path = '' as $$
declare
  v_workspace uuid := anchor._scope();
  v_table regclass := to_regclass('anchor.vectors');
begin
  if v_table is null or not anchor._use_pgvector()
    or not pg_has_role((select c.relowner from pg_class as c where c.oid = v_table), 'usage')
    or exists (select from pg_stat_progress_create_index as p where p.relid = v_table and p.datname = current_database())
  then
    return;
  end if;

  select format('drop index concurrently if exists anchor.%I', c.relname) into statement
  from pg_index as i
  join pg_class as c on c.oid = i.indexrelid
  where i.indrelid = v_table and starts_with(c.relname, anchor._vector_graph(null))
    and not (i.indisvalid and exists (
      select from anchor.vector_spaces as s where s.workspace_id = v_workspace and anchor._vector_graph(s.space) = c.relname
    ));
  if found then
    return;
  end if;

  select format(
    'create index concurrently if not exists %I on anchor.vectors '
    'using hnsw ((embedding::%2$s.halfvec(%3$s)) %2$s.halfvec_ip_ops) where space = %4$s',
    anchor._vector_graph(s.space), current_setting('search_path'), s.dimensions, s.space
  ) into statement
  from anchor.vector_spaces as s
  where s.workspace_id = v_workspace and to_regclass('anchor.' || anchor._vector_graph(s.space)) is null
    and exists (
      select from anchor.vectors as v where (v.workspace_id, v.space) = (v_workspace, s.space)
      offset anchor._exact_scan_limit()
    );
end
$$;

comment on function anchor.vector_upkeep is
'The next statement that the workspace''s vector indexes need, or null. It builds or drops one without blocking writes,
which no function can do, so the caller runs it: in psql, with \gexec.';
