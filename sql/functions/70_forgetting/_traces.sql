-- What would bring back a forgotten entry and its copies: the exchanges that stored them, their evidence, and what repeats them.
create or replace function anchor._traces(act anchor.forgettings, ids uuid[]) returns setof uuid
language sql stable as $$
  with entry as materialized (
    select e.* from unnest(ids) as wanted (id), anchor._entry(wanted.id) as e
  )
  select x.entry_id from anchor._echoes(array[act], array(select anchor._suspects(act))) as x
  union
  select message from entry as e, lateral (
    select t from anchor.turns as t
    where t.workspace_id = e.workspace_id and t.entry_id = coalesce(e.head_id, e.id) and (e.head_id is null or t.fingerprint = e.fingerprint)
    offset 0
  ) as linked, anchor._turn_messages(linked.t) as message
  union
  select unnest(array[v.message] || array(select anchor._echoing_replies(v.message, coalesce(v.terms, anchor._terms(left(e.content, 1000))))))
  from entry as e, lateral (
    select v.* from anchor.evidence as v where v.workspace_id = e.workspace_id and v.memory_id = coalesce(e.head_id, e.id) offset 0
  ) as v
  where e.head_id is null or v.fingerprint = e.fingerprint
  union
  select reply from entry as e, anchor._echoing_replies(e.id, anchor._terms(left(e.content, 1000))) as reply
  union
  select twin.id from entry as e, lateral (
    select twin.* from anchor.entries as twin where twin.workspace_id = e.workspace_id and twin.fingerprint = e.fingerprint offset 0
  ) as twin
  where act.purged and twin.audience = e.audience and twin.forgotten_at is not null
$$;
