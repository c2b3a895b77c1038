-- Clears the way for a rebuild. A memory whose evidence the messages no longer give, or that was deleted by hand, goes
-- whole, to be derived again from what remains. One that a person has touched only loses that evidence.
create or replace function anchor._retract(messages uuid[], proposals anchor._proposal[]) returns integer
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_workspace uuid := anchor._scope();
  v_stale uuid[];
  v_untouched uuid[];
begin
  with unsupported as materialized (
    select v.message, v.slot, v.start, v.fingerprint from anchor.evidence as v
    where v.workspace_id = v_workspace and v.extractor = 'rules' and v.message = any (messages)
    except
    select v.message, v.slot, v.start, v.fingerprint
    from unnest(proposals) as p,
      lateral (select m from anchor.entries as m where m.workspace_id = v_workspace and m.id = p.message offset 0) as said,
      anchor._as_evidence(p, said.m, 'rules') as v
  ),
  dropped as (
    delete from anchor.evidence as v using unsupported as u
    where v.workspace_id = v_workspace and (v.message, v.slot, v.start) = (u.message, u.slot, u.start)
      and not exists (select from anchor.entries as e where e.workspace_id = v_workspace and e.id = v.memory_id and e.forgotten_at is not null)
    returning v.memory_id
  )
  select array_agg(d.memory_id) into v_stale from dropped as d;

  v_untouched := array(
    select head.id from anchor.entries as head
    where head.workspace_id = v_workspace and head.id = any (v_stale)
      and not exists (
        select from anchor._chain(head) as e where e.derived_from is null or e.pinned or e.lane is not null or e.shared
          or e.importance <> 40 or head.tags <> '{}'
      )
      and not exists (select from anchor.evidence as v where v.workspace_id = v_workspace and v.memory_id = head.id
        -- An expired message cannot be read again.
        and (v.extractor <> 'rules' or (anchor._entry(v.message)).content is null))
  );
  delete from anchor.entries as e where e.workspace_id = v_workspace and e.id = any (v_untouched);
  with orphans as (
    delete from anchor.evidence as v
    where v.workspace_id = v_workspace and not exists (select from anchor.entries as e where e.workspace_id = v_workspace and e.id = v.memory_id)
    returning v.memory_id
  )
  select v_stale || array_agg(o.memory_id) into v_stale from orphans as o;
  -- With the evidence gone, a purge of the message would not find these rows.
  perform anchor._redact_audit(array(select gone.id from unnest(v_stale) as gone (id) where (anchor._entry(gone.id)).id is null));
  return cardinality(v_untouched);
end
$$;
