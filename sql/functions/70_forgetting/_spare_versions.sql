-- Earlier versions go with their memory. When a session goes, those that came from elsewhere live on as expired memories.
create or replace function anchor._spare_versions(gone uuid[]) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_version anchor.entries;
begin
  for v_version in
    select e.* from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.head_id = any (gone) and e.forgotten_at is null
      and anchor._audience() in ('owner', e.audience) and e.id <> all (gone) and (e.derived_from = any (gone)) is not true
  loop
    select anchor._digest('spared/' || v_version.id), 'memory', null, null, nextval('anchor.document_ids')
    into v_version.id, v_version.corpus, v_version.head_id, v_version.derived_from, v_version.document_id;
    insert into anchor.entries select (v_version).* on conflict do nothing;
  end loop;
end
$$;
