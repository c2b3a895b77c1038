-- What would bring a single forgotten entry back: the exchanges that stored it, its evidence, and what repeats it.
create or replace function anchor._traces(act anchor.forgettings, entry_id uuid) returns setof uuid
language sql stable as $$
  with entry as materialized (
    select e.* from anchor.entries as e where e.workspace_id = act.workspace_id and e.id = _traces.entry_id
  ),
  candidates as (
    select e.id
    from anchor._memory_claims(act.memory_id) as c,
      anchor._entries_with_terms(c.terms, anchor._terms_needed(c.terms), '{sessions,daily}') as found,
      lateral (
        select e.id from anchor.entries as e
        where e.workspace_id = act.workspace_id and e.document_id = found.document_id and e.position = found.position
        offset 0
      ) as e
    union
    -- The index no longer knows what was forgotten earlier, but a purge must reach it.
    select e.id from anchor.entries as e
    where act.purged and act.memory_id is not null
      and e.workspace_id = act.workspace_id and e.forgetting is not null and e.content is not null and e.corpus not in ('memory', 'history')
  )
  select x.entry_id from anchor._echoes(array[act.id], array(select c.id from candidates as c)) as x
  union
  select message from anchor.turns as t, anchor._turn_messages(t) as message
  where t.workspace_id = act.workspace_id and t.entry_id = _traces.entry_id
  union
  select unnest(array[v.message] || array(select anchor._echoing_replies(v.message, coalesce(v.terms, anchor._terms(e.content)))))
  from entry as e
  join anchor.evidence as v on v.workspace_id = e.workspace_id and v.memory_id = coalesce(e.head_id, e.id)
  where e.head_id is null or v.fingerprint = e.fingerprint
  union
  select reply from entry as e, anchor._echoing_replies(e.id, anchor._terms(e.content)) as reply
  union
  select twin.id from entry as e
  join anchor.entries as twin on twin.workspace_id = e.workspace_id and twin.fingerprint = e.fingerprint
  where act.purged and twin.audience = e.audience and twin.forgotten_at is not null
$$;
