create or replace view anchor.versions with (security_invoker) as
select r.workspace_id, r.head_id as entry_id, r.at as valid_from, r.expires_at as valid_until, r.version, r.title, r.content
from anchor._readable as r
where r.head_id is not null and r.forgotten_at is null;

comment on view anchor.versions is 'The earlier texts of any entry.';
