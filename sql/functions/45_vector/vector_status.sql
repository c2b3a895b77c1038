create or replace function anchor.vector_status(
  model text, dimensions integer default null, out pgvector boolean, out waiting integer, out speakers text[]
)
language plpgsql stable
set search_path = '' set enable_sort = off set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  v_workspace uuid := anchor._scope();
  v_space integer;
begin
  pgvector := anchor._use_pgvector();
  select max(s.space) into v_space from anchor.vector_spaces as s
  where s.workspace_id = v_workspace and s.model = vector_status.model
    and s.dimensions = coalesce(vector_status.dimensions, s.dimensions);
  select count(*) into waiting from (
    select from anchor.vector_queue as q where q.workspace_id = v_workspace and q.space = v_space
    union all
    select from anchor.entries as e where e.workspace_id = v_workspace and v_space is null and e.forgotten_at is null
    limit case when anchor._reads_all() and not pg_is_in_recovery() then 1000 else 0 end
  ) as w;
  speakers := array(
    select distinct e.speaker
    from (
      select e.speaker from anchor.entries as e
      where e.workspace_id = v_workspace and e.forgotten_at is null and anchor._reads_all()
      order by e.document_id desc, e.position desc limit 200
    ) as e
    where e.speaker <> ''
  );
end
$$;

comment on function anchor.vector_status is
'What a client needs before it embeds a query: whether pgvector is there, how many entries wait for this model (it
counts up to 1,000), and the recent speakers, whose names are better left out of the text.';
