create or replace function anchor.rebuild(out messages integer, out memories integer, out added integer, out removed integer)
language plpgsql volatile
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off as $$
declare
  v_workspace uuid := anchor._scope();
  v_ids uuid[];
  v_proposals anchor._proposal[];
begin
  perform anchor._begin_extraction();
  v_ids := array(
    select e.id from anchor.entries as e where e.workspace_id = v_workspace and e.corpus = 'sessions' and e.forgotten_at is null
  );
  -- Reading takes the time, and writers need not wait for it.
  v_proposals := anchor._extract(v_ids);
  perform anchor._lock_workspace(true);
  removed := anchor._retract(v_ids, v_proposals);
  added := anchor._accept_all(v_proposals, 'rules');
  perform anchor._reconcile(v_ids);
  messages := cardinality(v_ids);
  select count(*) into memories from anchor._visible as v where v.corpus = 'memory' and v.derived_from is not null;
end
$$;

comment on function anchor.rebuild is
'Reads every message again and, in one transaction, brings the derived memories in line: what is missing is added, and
what no message says any more is removed. Explicit memories, edits, pins, ids and forgettings stay, as do a model''s
memories, which are not bought twice.';
