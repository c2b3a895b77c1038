-- Earlier versions go with their memory. When a session goes, those that were stored elsewhere live on as expired memories,
-- still linked to the turns that stored them. One that was derived has its message.
create or replace function anchor._spare_versions(gone uuid[]) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_version anchor.entries;
begin
  for v_version in
    select e.* from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.head_id = any (gone) and e.forgotten_at is null
      and anchor._audience() in ('owner', e.audience) and e.id <> all (gone) and e.derived_from is null
  loop
    v_version.id := anchor._digest('spared/' || v_version.id);
    insert into anchor.turns (entry_id, fingerprint, wrote, at, after_position, path, audience)
    select v_version.id, t.fingerprint, t.wrote, t.at, t.after_position, t.path, t.audience from anchor.turns as t
    where t.workspace_id = v_version.workspace_id and t.entry_id = v_version.head_id and t.fingerprint = v_version.fingerprint
    on conflict do nothing;
    select 'memory', null, nextval('anchor.document_ids') into v_version.corpus, v_version.head_id, v_version.document_id;
    insert into anchor.entries select (v_version).* on conflict do nothing;
  end loop;
end
$$;
