create or replace view anchor.history with (security_invoker) as
select r.id, r.canonical_key, h.version, h.content, h.valid_from, h.valid_until
from anchor._visible as r,
  lateral (
    select r.version, r.content, r.updated_at as valid_from, null::timestamptz as valid_until
    union all
    select v.version, v.content, v.valid_from, v.valid_until
    from anchor.versions as v
    where v.workspace_id = r.workspace_id and v.entry_id = r.id and anchor._audience() in ('owner', r.audience)
  ) as h
where r.corpus = 'memory';

comment on view anchor.history is 'Every version of every memory. The current one has no valid_until.';
