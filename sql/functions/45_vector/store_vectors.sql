create or replace function anchor.store_vectors(vectors jsonb, out stored integer)
language plpgsql volatile set search_path = '' set enable_seqscan = off set jit = off as $$
declare
  v_workspace uuid := anchor._scope();
begin
  perform anchor._require_owner('store vectors');
  perform anchor._use_pgvector();
  with given as materialized (
    select g.* from jsonb_to_recordset(store_vectors.vectors)
      as g (document_id integer, position integer, ticket bigint, passage integer, vector text)
  ),
  -- A locked row is being changed or forgotten.
  unchanged as materialized (
    select q.*
    from (select distinct g.document_id, g.position, g.ticket from given as g) as g,
      lateral (
        select q.ctid, q.document_id, q.position, q.space, q.ticket from anchor.vector_queue as q
        where (q.workspace_id, q.document_id, q.position, q.ticket) = (v_workspace, g.document_id, g.position, g.ticket)
        for update skip locked
      ) as q
  ),
  done as (
    delete from anchor.vector_queue as q where q.ctid = any (array(select c.ctid from unchanged as c))
  )
  insert into anchor.vectors (document_id, position, space, passage, shuffle, corpus, audience, embedding)
  select c.document_id, c.position, c.space, g.passage, hashtext(g.vector), e.corpus,
    case when e.shared then '*' else e.audience end, l2_normalize(g.vector::vector)::halfvec
  from unchanged as c
  join given as g on g.ticket = c.ticket
  join anchor.vector_spaces as s on (s.workspace_id, s.space) = (v_workspace, c.space)
  cross join lateral (
    select e.corpus, e.shared, e.audience from anchor.entries as e
    where (e.workspace_id, e.document_id, e.position) = (v_workspace, c.document_id, c.position) offset 0
  ) as e
  where vector_dims(g.vector::vector) = s.dimensions
    or anchor._refuse('invalid_input', format('a vector lacks the model''s %s dimensions', s.dimensions), 'Claim again.');
  get diagnostics stored = row_count;
end
$$;

comment on function anchor.store_vectors is
'Takes the rows of claim_passages, each with a vector such as "[0.1,0.2]" in place of its text.
Those whose entry has changed or been forgotten since are dropped.';
