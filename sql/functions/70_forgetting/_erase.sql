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
  select coalesce(array_agg(c.id), '{}'), array_agg(c.head_id), array_agg(c.fingerprint) into v_changed, v_heads, v_texts
  from changed as c;

  update anchor.evidence as v set terms = null
  where v.workspace_id = act.workspace_id and (v.message = any (v_changed) or v.memory_id = any (v_changed));
  perform set_config('anchor.erasing', 'on', true);
  update anchor.audit as a set before = anchor._redacted(a.before), after = anchor._redacted(a.after)
  where a.workspace_id = act.workspace_id and (a.before ? 'content' or a.after ? 'content') and (
    a.entry_id = any (v_changed)
    or a.entry_id = any (v_heads) and array[anchor._fingerprint(a.before ->> 'content'), anchor._fingerprint(a.after ->> 'content')] && v_texts
    -- A rebuild may have removed the memory itself.
    or (a.before ->> 'derived_from')::uuid = any (v_changed) or (a.after ->> 'derived_from')::uuid = any (v_changed)
  );
  return v_changed;
end
$$;
