create or replace function anchor.memory_forget(
  lookup text default null, query text default null, purge boolean default false,
  session text default null, sender text default null, everything boolean default false,
  out deleted integer, out ids uuid[], out withdrawn integer, out candidates jsonb, out copies text[]
)
language plpgsql volatile set search_path = '' set plan_cache_mode = force_custom_plan set jit = off as $$
#variable_conflict use_variable
declare
  v_act anchor.forgettings;
  v_targets uuid[];
  v_traces uuid[];
begin
  if num_nonnulls(lookup, query, session, sender, nullif(everything, false)) <> 1 then
    perform anchor._refuse('invalid_input', 'say what to forget in exactly one way',
      'Give an id, path or citation; or a query, a session, a sender, or everything.');
  end if;
  select 0, '{}', 0 into deleted, ids, withdrawn;
  if query is not null then
    select coalesce(jsonb_agg(h), '[]') into candidates from anchor.memory_search(query, 'all', 10) as h;
    return;
  end if;

  perform anchor._lock_workspace(true);
  v_targets := anchor._forget_targets(lookup, session, sender);
  if lookup is not null and not exists (
    select from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.id = any (v_targets) and e.content is not null
      and (purge or e.forgotten_at is null)
  ) then
    return;
  end if;
  v_act := anchor._record_forgetting(v_targets, lookup, coalesce(purge, false), session, sender, coalesce(everything, false));

  v_traces := array(
    select anchor._traces(v_act, v_targets[1]) where lookup is not null and cardinality(v_targets) = 1
    union
    -- A purge takes along what was withdrawn together with its target.
    select e.id from anchor.entries as e
    where purge and e.workspace_id = v_act.workspace_id and e.forgetting in (
      select f.id from anchor.forgettings as f where f.workspace_id = v_act.workspace_id and f.memory_id = any (v_targets)
    )
  );
  v_traces := v_traces || array(select anchor._doubles(v_act, v_traces));
  ids := anchor._withdraw(v_act, v_targets);
  v_traces := anchor._withdraw(v_act, v_traces);
  if ids <> '{}' then
    perform anchor._link_turn(ids[1]);
  end if;
  if purge then
    copies := anchor._outside_copies(ids || v_traces);
    -- An earlier, soft forgetting kept a clue to every word.
    update anchor.forgettings as f set clues = '{}'
    where f.workspace_id = v_act.workspace_id and not f.purged and f.memory_id = any (ids || v_traces);
  end if;
  if purge and everything and anchor._reads_all() then
    -- Rows that were deleted by hand have left their text in the audit trail.
    update anchor.audit as a set before = anchor._redacted(a.before), after = anchor._redacted(a.after)
    where a.workspace_id = v_act.workspace_id and (a.before ? 'content' or a.after ? 'content');
  end if;
  select cardinality(ids), ids[:1000], cardinality(v_traces) into deleted, ids, withdrawn;
end
$$;

comment on function anchor.memory_forget is
'Forgets what an id, path, citation or key names; or a session, a sender, or everything. A query only lists candidates.
A memory takes along the messages that it came from or that repeat it, and the exchange that asked to forget it.
memory_restore undoes this. With purge the text is erased for good, and copies says where it may remain.
ids lists the first 1,000 of the deleted.';
