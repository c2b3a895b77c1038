-- The memories that may steer the caller's prompt. For the owner, that leaves out what others said.
create or replace view anchor._own_memories with (security_invoker) as
select v.*, anchor._lane(v.type, v.lane, v.pinned, v.canonical_key, v.from_owner, v.derived_from, v.title) as in_lane
from anchor._visible as v
where v.corpus = 'memory' and (v.audience = 'owner' or not (select anchor._reads_all()));
