-- What cannot outlive some entries: the memories whose text came from them, and earlier versions. A message that goes
-- only because one of its facts is forgotten leaves its other facts standing.
create or replace function anchor._dependants(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_derived uuid[] := array(
    select e.id
    from anchor.evidence as v, lateral (
      select e.id, e.derived_from from anchor.entries as e where e.workspace_id = v.workspace_id and e.id = v.memory_id
      union all
      select e.id, e.derived_from from anchor.entries as e where e.workspace_id = v.workspace_id and e.head_id = v.memory_id
    ) as e
    where v.workspace_id = act.workspace_id and v.message = any (ids) and e.derived_from = v.message
      and not exists (
        select from anchor.evidence as own
        where own.workspace_id = v.workspace_id and own.message = v.message and own.memory_id = act.memory_id and own.slot is not null
      )
  );
begin
  return v_derived || array(
    select e.id from anchor.entries as e where e.workspace_id = act.workspace_id and e.head_id = any (ids || v_derived)
  );
end
$$;
