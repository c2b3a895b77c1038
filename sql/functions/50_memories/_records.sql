-- Entries and their earlier versions as memory_list and memory_history give them. Inspection shows the expired too.
create or replace view anchor._records with (security_invoker) as
select r.id, r.path, r.title, r.content, r.canonical_key, r.type, r.tags, r.importance, r.audience, r.shared,
  anchor._said_by(r.audience, r.from_owner, r.role, r.speaker, r.sender) as said_by, r.version, r.at, r.expires_at,
  case when r.head_id is not null then 'superseded' when r.expires_at <= statement_timestamp() then 'expired' else 'active' end as status,
  coalesce(r.head_id, r.id) as head_id, r.pinned, r.derived_from is not null as derived, r.entities, r.dates, r.confirmed_at,
  case when r.corpus in ('memory', 'history') then r.at else r.updated_at end as valid_from, r.expires_at as valid_until,
  r.corpus, r.document_id, r.position
from anchor._readable as r
-- What was shared is shared no longer once it has expired.
where r.forgotten_at is null and (r.expires_at > statement_timestamp() or r.expires_at is null or anchor._audience() in ('owner', r.audience));
