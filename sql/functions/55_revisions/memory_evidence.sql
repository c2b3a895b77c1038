create or replace function anchor.memory_evidence(lookup text)
returns table (
  memory_id uuid, version_id uuid, id uuid, message_id text, session text, citation text, quote text,
  start integer, length integer, at timestamptz, action text, extractor text
)
language sql stable set search_path = '' as $$
  with named as materialized (
    select array_agg(coalesce(r.head_id, r.id)) as ids from anchor._resolve(memory_evidence.lookup) as r where r.forgotten_at is null
  )
  select v.memory_id, version.id, m.id, m.message_id, m.session, anchor._citation(m.path, m.first_line, m.last_line),
    substr(m.content, v.start, v.length), v.start, v.length, m.at, v.action, v.extractor
  from named as n
  join anchor.evidence as v on v.workspace_id = anchor._scope() and (v.memory_id = any (n.ids) or v.message = any (n.ids))
  cross join lateral (select m.* from anchor._visible as m where m.id = v.message offset 0) as m
  cross join lateral (
    select h.id from anchor.memory_history(v.memory_id::text) as h
    where anchor._fingerprint(h.content) = v.fingerprint
    order by coalesce(h.valid_until >= v.said_at, true) desc, h.valid_from
    limit 1
  ) as version
  order by m.at, m.document_id, m.position, v.start
$$;

comment on function anchor.memory_evidence is
'The quotes behind every version of a memory, oldest first; or, given a message, the memories that it backs.
action says what the quote did: add, update, supersede, expire, noop, or store for the turn of an explicit store.';
