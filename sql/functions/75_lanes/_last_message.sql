-- The last thing said to the caller's own audience, leaving out a session's messages from live_since on.
-- It looks at the workspace's newest 5,000 entries.
create or replace function anchor._last_message(live_document integer, live_since timestamptz) returns setof anchor._visible
language sql stable as $$
  select v.*
  from (
    select p.document_id, p.position, p.at, p.corpus, p.audience from anchor.passages as p
    where p.workspace_id = (select anchor._scope()) and p.passage = 1 and p.start = 1
    order by p.at desc
    limit 5000
  ) as p, lateral (
    select v.* from anchor._visible as v where v.document_id = p.document_id and v.position = p.position offset 0
  ) as v
  where p.corpus = 'sessions' and p.audience = (select anchor._audience())
    and (p.document_id is distinct from live_document or p.at < live_since)
  limit 1
$$;
