create or replace view anchor.audit_trail with (security_invoker) as
select a.id, a.at, a.actor, a.database_role, a.action, a.entry_id, a.before, a.after
from anchor.audit as a
where a.workspace_id = (select anchor._scope()) and (select anchor._reads_all());

comment on view anchor.audit_trail is 'Who changed what and when, with the row before and after. Order it by at and id.';
