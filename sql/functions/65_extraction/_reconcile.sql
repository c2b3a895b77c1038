-- Relates explicit memories to some messages: a store gets its turn as evidence, and a derived memory that it doubles
-- becomes its earlier version. Later statements on that matter then revise the explicit one.
create or replace function anchor._reconcile(messages uuid[]) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_workspace uuid := anchor._scope();
  v_documents integer[];
  v_firsts integer[];
  v_lasts integer[];
  v_since timestamptz;
  v_derived anchor.entries;
  v_twin anchor.entries;
begin
  select array_agg(d.id), array_agg(d.first), array_agg(d.last), min(d.since) - interval '1 hour' into v_documents, v_firsts, v_lasts, v_since
  from (
    select e.document_id, min(e.position), max(e.position), min(e.at) from anchor.entries as e
    where e.workspace_id = v_workspace and e.id = any (messages) group by e.document_id
  ) as d (id, first, last, since);

  for v_derived in
    select e.* from anchor.entries as e
    where e.workspace_id = v_workspace and e.derived_from is not null and e.forgotten_at is null and e.expires_at is null
      and e.id = any (array(
        select v.memory_id
        from unnest(v_documents, v_firsts, v_lasts) as d (id, first, last), lateral (
          select m.id from anchor.entries as m
          where m.workspace_id = v_workspace and m.document_id = d.id and m.position between d.first - 50 and d.last and m.at >= v_since
          offset 0
        ) as m, lateral (select v.memory_id from anchor.evidence as v where v.workspace_id = v_workspace and v.message = m.id offset 0) as v
      ))
  loop
    continue when anchor._twin(v_derived) is null;
    perform anchor._lock_workspace(true);
    select e.* into v_twin from anchor.entries as e
    where e.workspace_id = v_workspace and e.id = (select anchor._twin(v_derived));
    update anchor.entries as e
    set corpus = 'history', head_id = v_twin.id, expires_at = greatest(e.at, v_twin.at), canonical_key = null, pinned = false
    where e.workspace_id = v_workspace and e.id = v_derived.id and e.version = v_derived.version and e.forgotten_at is null
      and not e.shared and v_twin.id is not null;
    continue when not found;
    update anchor.entries as e set head_id = v_twin.id where e.workspace_id = v_workspace and e.head_id = v_derived.id;
    update anchor.entries as e set pinned = true where e.workspace_id = v_workspace and e.id = v_twin.id and v_derived.pinned;
    delete from anchor.evidence as v where v.workspace_id = v_workspace and v.memory_id = v_twin.id and v.slot is null
      and v.message in (select d.message from anchor.evidence as d where d.workspace_id = v_workspace and d.memory_id = v_derived.id);
    update anchor.evidence as v set memory_id = v_twin.id where v.workspace_id = v_workspace and v.memory_id = v_derived.id;
  end loop;

  insert into anchor.evidence (message, memory_id, fingerprint, said_at, start, length, action, extractor)
  select m.id, t.entry_id, t.fingerprint, m.at, 1, length(m.content), 'store', 'store'
  from anchor.documents as d
  join anchor.turns as t on t.workspace_id = d.workspace_id and t.path = d.path and t.at >= v_since and t.fingerprint is not null
  cross join anchor._turn_messages(t) as turn (id)
  cross join lateral (select m.* from anchor.entries as m where m.workspace_id = v_workspace and m.id = turn.id offset 0) as m
  where d.workspace_id = v_workspace and d.document_id = any (v_documents) and m.role = 'user' and m.forgotten_at is null
    and not exists (select from anchor.evidence as v where v.workspace_id = v_workspace and v.message = m.id and v.memory_id = t.entry_id)
  on conflict do nothing;
end
$$;
