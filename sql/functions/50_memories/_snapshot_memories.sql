create or replace view anchor._snapshot_memories with (security_invoker) as
select v.id, v.title, v.canonical_key, v.content, v.audience, v.from_owner, v.speaker, v.sender,
  v.importance, v.updated_at, v.document_id
from anchor._visible as v
where v.corpus = 'memory' and (v.audience = 'owner' or not (select anchor._reads_all()));
