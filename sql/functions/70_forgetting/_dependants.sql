-- What cannot outlive some entries: earlier versions, and the memories whose text came from them alone. A message that goes
-- only because it repeats a forgotten fact leaves its other facts standing: those that share no word with it, or that
-- the extractor told apart from it.
create or replace function anchor._dependants(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_terms text[] := anchor._forgotten_terms(act);
  v_derived uuid[] := array(
    select e.id
    from anchor.evidence as v, anchor._entry(v.memory_id) as head, anchor._chain(head, true) as e
    where v.workspace_id = act.workspace_id and v.message = any (ids) and e.derived_from is not null and e.fingerprint = v.fingerprint
      and case
        when act.memory_id is null or act.memory_id = v.message then not exists (
          select from anchor.evidence as other
          where other.workspace_id = v.workspace_id and other.memory_id = v.memory_id and other.fingerprint = v.fingerprint
            and other.message not in (select unnest(ids)) and (anchor._entry(other.message)).forgotten_at is null
        )
        when v_terms = '{}' then
          act.clues && array(select anchor._clue(unnest(v.terms))) or act.gists && array(select c.gist from anchor._claims(array[e.content]) as c)
        else (v_terms && v.terms or v_terms <@ anchor._terms(e.content)) and not exists (
          select from anchor.evidence as own
          where own.workspace_id = v.workspace_id and own.message = v.message and own.memory_id = act.memory_id and own.slot <> v.slot
            and own.start <> v.start
        )
      end
  );
begin
  return v_derived || array(
    select e.id from anchor.entries as e where e.workspace_id = act.workspace_id and e.head_id = any (ids || v_derived)
  );
end
$$;
