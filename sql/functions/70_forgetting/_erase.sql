-- Takes the text of entries out of every table. Returns the ids that still had any.
create or replace function anchor._erase(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_changed uuid[];
  v_heads uuid[];
  v_texts uuid[];
begin
  with changed as (
    update anchor.entries as e
    set forgotten_at = coalesce(e.forgotten_at, act.at), forgetting = act.id,
      title = null, content = null, canonical_key = null, tags = '{}', speaker = null, entities = null, dates = null
    where e.workspace_id = act.workspace_id and e.id = any (ids) and e.content is not null
      and act.audience in ('owner', e.audience)
    returning e.id, e.head_id, e.fingerprint
  )
  select coalesce(array_agg(c.id), '{}'), array_remove(array_agg(c.head_id), null), array_agg(c.fingerprint)
  into v_changed, v_heads, v_texts
  from changed as c;

  update anchor.evidence as v set terms = null
  where v.workspace_id = act.workspace_id and (v.message = any (v_changed) or v.memory_id = any (v_changed));
  -- A soft forgetting kept a clue to every word.
  update anchor.forgettings as f set clues = '{}' where f.workspace_id = act.workspace_id and not f.purged and f.memory_id = any (v_changed);
  perform anchor._redact_audit(v_changed || array(
    -- Derived, and then deleted by hand.
    select v.memory_id from anchor.evidence as v
    where v.workspace_id = act.workspace_id and v.message = any (v_changed) and (anchor._entry(v.memory_id)).id is null
  ));
  -- An earlier version was audited under the id that it had then.
  perform anchor._redact_audit(array(select e.id from unnest(v_heads) as head (id), anchor._chain(anchor._entry(head.id), true) as e), v_texts);
  return v_changed;
end
$$;
