create or replace function anchor.file_stamps(imported jsonb default null, out stamps jsonb)
language plpgsql volatile set search_path = '' as $$
declare
  v_workspace uuid := anchor._scope();
begin
  perform anchor._require_owner('import files');
  if imported is not null then
    perform anchor._begin_write();
    insert into anchor.imported_files (file, stamp)
    select i.key, i.value from jsonb_each_text(imported) as i order by i.key
    on conflict (workspace_id, file) do update set stamp = excluded.stamp;
  end if;
  select coalesce(jsonb_object_agg(f.file, f.stamp), '{}') into stamps
  from anchor.imported_files as f
  where f.workspace_id = v_workspace;
end
$$;

comment on function anchor.file_stamps is
'Returns {file: stamp} for the files that are wholly imported, after adding those in imported.
A restart then reads only the files whose stamp has changed.';
