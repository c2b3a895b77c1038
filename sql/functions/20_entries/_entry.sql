create or replace function anchor._entry(id uuid) returns anchor.entries
language plpgsql stable strict set plan_cache_mode = force_generic_plan as $$
begin
  return (select e from anchor.entries as e where e.workspace_id = anchor._workspace() and e.id = _entry.id);
end
$$;
