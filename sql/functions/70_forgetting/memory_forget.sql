create or replace function anchor.memory_forget(
  lookup text default null, query text default null, purge boolean default false,
  session text default null, sender text default null, everything boolean default false,
  out deleted integer, out ids uuid[], out withdrawn integer, out candidates jsonb, out copies text[]
)
language plpgsql volatile
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off as $$
#variable_conflict use_variable
declare
  v_act anchor.forgettings;
  v_sessions text[];
  v_targets uuid[];
  v_gone uuid[];
begin
  if num_nonnulls(lookup, query, session, sender, nullif(everything, false)) <> 1 then
    perform anchor._refuse('invalid_input', 'say what to forget in exactly one way',
      'Give an id, path or citation; or a query, a session, a sender, or everything.');
  end if;
  select 0, '{}', 0, coalesce(purge, false) into deleted, ids, withdrawn, purge;
  if query is not null then
    select coalesce(jsonb_agg(h), '[]') into candidates from anchor.memory_search(query, 'all', 10) as h;
    return;
  end if;

  perform anchor._lock_workspace(true);
  v_sessions := anchor._sessions_named(lookup, session);
  v_targets := anchor._forget_targets(lookup, v_sessions, sender);
  if lookup is not null and not exists (
    select from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.id = any (v_targets) and e.content is not null and (purge or e.forgotten_at is null)
  ) then
    return;
  end if;
  v_act := anchor._record_forgetting(
    case when lookup is not null and v_sessions = '{}' and cardinality(v_targets) = 1 then v_targets[1] end,
    purge, v_sessions[1], sender, coalesce(everything, false)
  );

  v_gone := v_targets || array(select anchor._stored_in(v_targets, v_sessions) where coalesce(lookup, session) is not null);
  if v_act.memory_id is not null then
    v_gone := v_gone || array(select anchor._copies(v_act));
    v_gone := v_gone || array(select anchor._traces(v_act, v_gone));
    perform anchor._derive_others(array(select unnest(v_gone) except select v_act.memory_id), anchor._forgotten_terms(v_act));
  elsif v_sessions <> '{}' then
    perform anchor._spare_versions(v_gone);
  end if;
  -- A purge takes along what was withdrawn together with its target.
  v_gone := anchor._withdraw(v_act, v_gone || array(
    select e.id from anchor.entries as e
    where purge and e.workspace_id = v_act.workspace_id and e.forgetting = any (array(
      select f.id from anchor.forgettings as f where f.workspace_id = v_act.workspace_id and f.memory_id = any (v_targets)
    ))
  ));
  ids := case when v_act.memory_id is null then v_gone else v_targets end;
  perform anchor._link_turn(ids[1]) where ids <> '{}';
  if purge then
    copies := anchor._outside_copies(v_gone);
    -- Rows that were deleted by hand have left their text in the audit trail.
    perform anchor._redact_audit(array(select a.entry_id from anchor.audit as a where a.workspace_id = v_act.workspace_id and a.action = 'delete'))
    where everything and anchor._reads_all();
  end if;
  select cardinality(ids), ids[:1000], cardinality(v_gone) - cardinality(ids) into deleted, ids, withdrawn;
end
$$;

comment on function anchor.memory_forget is
'Forgets what an id, path, citation or key names; or a session, a sender, or everything. A query only lists candidates.
One memory, message or note takes along what it came from, what came from it, what repeats it, and the exchange that asked
to forget it. memory_restore undoes this. With purge the text is erased for good, and copies says where it may remain.
ids lists the first 1,000 of the deleted.';
