-- What cannot outlive some entries: the memories whose text came from them, and earlier versions. A message that goes
-- only because a memory is forgotten leaves its other facts standing, and so does one whose words another repeats.
create or replace function anchor._dependants(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_derived uuid[] := array(
    select e.id
    from anchor.evidence as v, lateral (
      select e.* from anchor.entries as e where e.workspace_id = v.workspace_id and e.id = v.memory_id
      union all
      select e.* from anchor.entries as e where e.workspace_id = v.workspace_id and e.head_id = v.memory_id
    ) as e
    where v.workspace_id = act.workspace_id and v.message = any (ids) and e.derived_from is not null and e.fingerprint = v.fingerprint
      -- Clues and gists recognise what is imported after the forgetting.
      and (act.memory_id is null or act.clues && array(select anchor._clue(unnest(v.terms)))
        or act.gists && array(select c.gist from anchor._claims(array[e.content]) as c))
      and not exists (
        select from anchor.evidence as other
        where other.workspace_id = v.workspace_id and other.memory_id = v.memory_id and other.fingerprint = v.fingerprint
          and other.message <> all (ids)
          and (select m.forgotten_at is null from anchor.entries as m where m.workspace_id = v.workspace_id and m.id = other.message)
      )
  );
begin
  return v_derived || array(
    select e.id from anchor.entries as e where e.workspace_id = act.workspace_id and e.head_id = any (ids || v_derived)
  );
end
$$;
