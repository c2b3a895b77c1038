create or replace function anchor.claim_passages(model text, dimensions integer, take_over boolean default false)
returns table (document_id integer, "position" integer, ticket bigint, passage integer, text text)
-- A queue's statistics are always stale, so the settings leave only the plan that reads one batch.
language plpgsql volatile
set search_path = '' set enable_sort = off set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  v_workspace uuid := anchor._scope();
  v_space integer;
  v_free_at timestamptz := case when take_over then 'infinity' else now() end;
begin
  perform anchor._require_owner('read the embedding queue');
  v_space := anchor._open_vector_space(model, dimensions);
  return query
  with batch as materialized (
    select q.ctid
    from anchor.vector_queue as q
    where q.workspace_id = v_workspace and q.space = v_space and q.claimed_until < v_free_at
    order by q.attempts, q.ticket desc
    limit 32
    for update skip locked
  ),
  claimed as (
    update anchor.vector_queue as q
    set claimed_until = now() + interval '2 minutes', attempts = q.attempts + 1
    where q.ctid = any (array(select * from batch))
    returning q.document_id, q.position, q.ticket
  )
  select c.document_id, c.position, c.ticket, p.passage, p.body
  from claimed as c,
    lateral (
      select e.role, e.title, e.content from anchor.entries as e
      where (e.workspace_id, e.document_id, e.position) = (v_workspace, c.document_id, c.position) offset 0
    ) as e,
    anchor._passage_bounds(anchor._body(e.title, e.content)) as p
  -- A reply says what it is about at its start; the rest would cost most of the work and rank no better.
  where p.passage = 1 or e.role is distinct from 'assistant';
end
$$;

comment on function anchor.claim_passages is
'The next passages to embed with a model, for store_vectors. They are left to the caller for two minutes, with no lock
held, unless another passes take_over. A model''s first call queues every entry.';
