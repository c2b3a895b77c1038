-- The visibility rule. _readable includes the forgotten and the expired; every ordinary read uses _visible.
create or replace view anchor._readable with (security_invoker) as
select e.*, coalesce(d.path, case when e.corpus = 'wiki' then e.canonical_key collate "C" end, anchor._memory_path(e.id)) as path, d.agent, d.session
from anchor.entries as e
left join anchor.documents as d on d.workspace_id = e.workspace_id and d.document_id = e.document_id
where e.workspace_id = (select anchor._scope())
  and ((select anchor._reads_all()) or e.shared or e.audience = any ((select anchor._audiences())::text[]))
  -- The first test spares a call for each row.
  and ((select not anchor._caller() ?| '{visibleSessions,onlyAgent}') or e.corpus <> 'sessions'
    or anchor._session_allowed((select anchor._caller()), d.agent, d.session_key));

create or replace view anchor._visible with (security_invoker) as
select r.*
from anchor._readable as r
where r.forgotten_at is null and r.head_id is null and (r.expires_at is null or r.expires_at > statement_timestamp());
