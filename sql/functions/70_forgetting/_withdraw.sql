-- Marks entries and their dependants as forgotten by an act, or erases them if the act is a purge.
-- Returns the ids that changed, earlier versions only where they were named.
create or replace function anchor._withdraw(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_all uuid[] := ids || anchor._dependants(act, ids);
  v_changed uuid[];
begin
  if act.purged then
    v_changed := anchor._erase(act, v_all);
  else
    with changed as (
      update anchor.entries as e set forgotten_at = act.at, forgetting = act.id
      where e.workspace_id = act.workspace_id and e.id = any (v_all) and e.forgotten_at is null
        and act.audience in ('owner', e.audience)
      returning e.id
    )
    select array_agg(c.id) into v_changed from changed as c;
  end if;
  return array(
    select e.id from anchor.entries as e
    where e.workspace_id = act.workspace_id and e.id = any (v_changed) and (e.head_id is null or e.id = ids[1])
    order by e.id <> ids[1], e.id
  );
end
$$;
