-- Applies the retention, at most once an hour. An expired message stays as a tombstone that no forgetting made:
-- it is not captured again, and the memories that came from it stand. Returns how many expired.
create or replace function anchor._sweep() returns integer
language plpgsql volatile as $$
declare
  v_rule anchor.retention;
  v_ids uuid[];
begin
  update anchor.retention as r set swept_at = now()
  where r.workspace_id = anchor._workspace() and r.swept_at < now() - interval '1 hour'
  returning r.* into v_rule;
  if not found then
    return 0;
  end if;
  perform anchor._lock_workspace(false);
  v_ids := array(
    select e.id from anchor.entries as e
    where e.workspace_id = v_rule.workspace_id and e.role is not null and e.content is not null
      and coalesce((anchor._entry(e.head_id)).at, e.at) < now() - make_interval(days => v_rule.transcript_days)
  );
  update anchor.entries as e set forgotten_at = coalesce(e.forgotten_at, now()), content = null, speaker = null
  where e.workspace_id = v_rule.workspace_id and e.id = any (v_ids);
  perform anchor._redact_audit(v_ids);
  delete from anchor.audit as a where a.workspace_id = v_rule.workspace_id and a.at < now() - make_interval(days => v_rule.audit_days);
  return cardinality(v_ids);
end
$$;
