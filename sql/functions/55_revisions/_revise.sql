-- Brings a memory in line with a statement, by when each was said, and returns the action. fresh is the statement as
-- a memory of its own.
create or replace function anchor._revise(head anchor.entries, fresh anchor.entries, said anchor.evidence, ends boolean)
returns text
language plpgsql volatile as $$
declare
  v_agrees boolean := anchor._bears_out(head, said);
  v_holds boolean := coalesce(head.expires_at > fresh.at, true);
begin
  if ends then
    update anchor.entries as e set expires_at = fresh.at
    where e.workspace_id = head.workspace_id and e.id = head.id and v_agrees and v_holds and fresh.at >= e.confirmed_at;
    return case when found then 'expire' end;
  elsif fresh.at < head.confirmed_at then
    return anchor._backdate(head, fresh, said);
  elsif v_agrees and v_holds then
    update anchor.entries as e
    set confirmed_at = greatest(e.confirmed_at, fresh.at), dates = coalesce(nullif(fresh.dates, '{}'), e.dates)
    where e.workspace_id = head.workspace_id and e.id = head.id;
    return case when fresh.dates <> '{}' and fresh.dates is distinct from head.dates then 'update' else 'noop' end;
  end if;

  if head.content = fresh.content then
    -- Said again after it had ended. The trigger keeps only a text that changes.
    perform anchor._keep_version(head, fresh.at);
  end if;
  update anchor.entries as e
  set (content, title, type, entities, dates, derived_from, from_owner, sender, speaker, at, updated_at)
      = (fresh.content, fresh.title, fresh.type, fresh.entities, fresh.dates, fresh.derived_from, fresh.from_owner, fresh.sender,
        fresh.speaker, fresh.at, fresh.at),
    version = e.version + 1, expires_at = null, shared = false
  where e.workspace_id = head.workspace_id and e.id = head.id;
  return 'supersede';
end
$$;
