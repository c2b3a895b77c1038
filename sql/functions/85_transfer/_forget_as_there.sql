-- Forgets the entries here whose copies arrived forgotten: by id or, for a memory that is unknown here, by its text.
-- A message that only outlived the other side's retention may stay. Returns how many were withdrawn.
create or replace function anchor._forget_as_there(gone anchor.entries[], floor integer) returns integer
language plpgsql volatile set plan_cache_mode = force_generic_plan as $$
declare
  v_act anchor.forgettings;
  v_ids uuid[];
  v_count integer := 0;
begin
  select anchor._workspace(), 'owner' into v_act.workspace_id, v_act.audience;
  for v_act.id, v_act.at, v_act.purged, v_ids in
    select g.forgetting, g.forgotten_at, g.content is null, array_agg(copy.id)
    from unnest(gone) as g, anchor._entry(g.id) as same, lateral (
      select same.id, same.forgotten_at, same.content
      union all
      select e.id, e.forgotten_at, e.content from anchor.entries as e
      where same.id is null and g.type is not null and e.workspace_id = g.workspace_id and e.fingerprint = g.fingerprint
        and e.type is not null and e.audience = g.audience and e.updated_at <= g.forgotten_at and e.document_id + 0 < floor
    ) as copy
    where copy.content is not null and (copy.forgotten_at is null or g.content is null)
      and (g.role is null or g.content is not null or g.forgetting is not null)
    group by 1, 2, 3
  loop
    -- If the act was about a memory, the other facts of its messages stand.
    v_act.memory_id := (
      select v.memory_id from anchor.evidence as v
      where v.workspace_id = v_act.workspace_id and v.message = any (v_ids) and (anchor._entry(v.memory_id)).forgetting = v_act.id
      limit 1
    );
    v_count := v_count + cardinality(anchor._withdraw(v_act, v_ids));
  end loop;
  return v_count;
end
$$;
