-- Marks entries as forgotten by an act, or erases them if the act is a purge. Returns the ids that changed.
create or replace function anchor._withdraw(act anchor.forgettings, ids uuid[]) returns uuid[]
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_changed uuid[];
begin
  if not act.purged then
    with changed as (
      update anchor.entries as e set forgotten_at = act.at, forgetting = act.id
      where e.workspace_id = act.workspace_id and e.id = any (ids) and e.forgotten_at is null
        and act.audience in ('owner', e.audience)
      returning e.id
    )
    select array(select c.id from changed as c order by c.id) into v_changed;
    return v_changed;
  end if;

  with changed as (
    update anchor.entries as e
    set forgotten_at = coalesce(e.forgotten_at, act.at), forgetting = act.id,
      title = null, content = null, canonical_key = null, tags = '{}', speaker = null
    where e.workspace_id = act.workspace_id and e.id = any (ids) and e.content is not null
      and act.audience in ('owner', e.audience)
    returning e.id
  )
  select array(select c.id from changed as c order by c.id) into v_changed;
  delete from anchor.versions as v where v.workspace_id = act.workspace_id and v.entry_id = any (v_changed);
  update anchor.audit as a set before = anchor._redacted(a.before), after = anchor._redacted(a.after)
  where a.workspace_id = act.workspace_id and a.entry_id = any (v_changed) and (a.before ? 'content' or a.after ? 'content');
  return v_changed;
end
$$;
