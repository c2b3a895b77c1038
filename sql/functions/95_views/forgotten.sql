create or replace view anchor.forgotten with (security_invoker) as
select r.id, r.corpus, r.path, r.content, r.forgotten_at, r.forgetting, r.content is null as purged
from anchor._readable as r
where r.forgotten_at is not null and r.head_id is null and (select anchor._reads_all());

comment on view anchor.forgotten is 'What was forgotten. memory_restore takes an id from here.';
