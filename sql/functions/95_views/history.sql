create or replace view anchor.history with (security_invoker) as
select v.head_id as id, head.canonical_key, v.version, v.content, v.status, v.valid_from, v.valid_until, v.confirmed_at
from anchor._records as v
join anchor._records as head on head.id = v.head_id
where head.corpus = 'memory';

comment on view anchor.history is 'Every version of every memory, with its status and the period in which it held.';
