create or replace view anchor.memories with (security_invoker) as
select e.id, e.canonical_key, e.title, e.content, e.type, e.tags, e.importance, e.audience, e.shared, e.pinned, e.version,
  e.updated_at, e.confirmed_at, e.expires_at, e.derived_from
from anchor.entries as e
where e.workspace_id = (select anchor._scope()) and e.corpus = 'memory' and e.forgotten_at is null
  and (e.shared or (select anchor._audience()) in ('owner', e.audience));

alter view anchor.memories alter id set default anchor._id_by_hand();

comment on view anchor.memories is 'The memories that are not forgotten. It takes inserts and updates. A delete leaves the text in the audit trail: use memory_forget.';
