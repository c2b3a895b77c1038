-- The memories and notes that were written in the turns of some messages, or anywhere in some sessions. One stays if it
-- was there before, or was stored or said again in talk that is not forgotten.
create or replace function anchor._stored_in(messages uuid[], sessions text[]) returns setof uuid
language sql stable as $$
  with asked as materialized (
    select m.id, m.document_id, m.at from unnest(messages) as wanted (id), anchor._entry(wanted.id) as m where sessions = '{}' and m.role = 'user'
  ),
  gone as materialized (
    select t.* from anchor.turns as t where t.workspace_id = anchor._scope() and t.path = any (sessions)
    union all
    select t.*
    from (select a.document_id, min(a.at) as first, max(a.at) as last from asked as a group by a.document_id) as a
    join anchor.documents as d on d.workspace_id = anchor._scope() and d.document_id = a.document_id
    join anchor.turns as t on t.workspace_id = d.workspace_id and t.path = d.path
      and t.at between a.first - interval '5 seconds' and a.last + interval '1 hour'
    where exists (select from anchor._turn_messages(t) as turn (id) where turn.id in (select a.id from asked as a))
  )
  select e.id
  from (select distinct g.entry_id, g.fingerprint from gone as g) as g, anchor._chain(anchor._entry(g.entry_id), true) as e, lateral (
    select bool_or(t.wrote) as is_from_talk, bool_or((t.entry_id, t.at) not in (select g.entry_id, g.at from gone as g) and not exists (
      select from anchor.forgettings as f where f.workspace_id = t.workspace_id and f.path = t.path and f.at >= t.at
        and f.audience in ('owner', t.audience)
    )) as stands
    from anchor.turns as t
    where t.workspace_id = e.workspace_id and t.entry_id = g.entry_id and t.fingerprint is not distinct from g.fingerprint
  ) as stored, lateral (
    select count(*) > 0 as is_from_talk,
      bool_or(v.message not in (select unnest(messages)) and (anchor._entry(v.message)).forgotten_at is null) as stands
    from anchor.evidence as v
    where v.workspace_id = e.workspace_id and v.memory_id = g.entry_id and v.slot is not null and anchor._bears_out(e, v)
  ) as said
  where (e.type is not null and e.fingerprint = g.fingerprint and (stored.is_from_talk or said.is_from_talk)
      and (stored.stands or said.stands) is not true)
    or e.corpus = 'daily' and stored.is_from_talk
$$;
