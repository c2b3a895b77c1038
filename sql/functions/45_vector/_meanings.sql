-- How near in meaning the given passages are to a query, and which others are nearest. `embedding` is
-- {"model", "dimensions", "vector"}; null audiences means all. No rows come back when there are no such vectors.
-- z ranks: it is the cosine around the mean of what the caller searches, in standard deviations, so that what all
-- of it has in common counts for nothing. The plain cosine tells whether a passage is related at all.
create or replace function anchor._meanings(embedding jsonb, corpora text[], audiences text[], addresses bigint[])
returns table (address bigint, z float8, cosine float8)
-- Each scan here and in _nearest names the order of the index meant for it, and may not sort instead.
language plpgsql stable set search_path = '' set enable_sort = off set plan_cache_mode = force_generic_plan set jit = off as $$
#variable_conflict use_variable
declare
  v_related constant float8 := 0.28;
  v_sample constant integer := 128;
  -- A few vectors say little of the mean and spread, so this many imagined ones, centred on 0, join them.
  v_imagined constant integer := 20;
  v_usual_spread constant float8 := 0.1;
  v_workspace uuid := anchor._scope();
  v_dimensions integer := embedding -> 'dimensions';
  v_space integer := anchor._vector_space(embedding ->> 'model', v_dimensions);
  v_q record;
begin
  if v_space is null or not anchor._use_pgvector() then
    return;
  end if;
  with sample as materialized (
    select s.embedding from unnest(corpora) as c (corpus), lateral (
      (select x.embedding, x.shuffle from anchor.vectors as x
      where audiences is null and (x.workspace_id, x.space, x.corpus) = (v_workspace, v_space, c.corpus)
      order by x.shuffle limit v_sample)
      union all
      select x.* from unnest(audiences) as a (audience), lateral (
        select x.embedding, x.shuffle from anchor.vectors as x
        where (x.workspace_id, x.space, x.audience, x.corpus) = (v_workspace, v_space, a.audience, c.corpus)
        order by x.shuffle limit v_sample) as x
    ) as s
    order by s.shuffle limit v_sample
  ),
  means as materialized (
    select l2_normalize((embedding ->> 'vector')::vector) as query,
      sum(s.embedding::vector) * array_fill(1.0::real / (count(*) + v_imagined), array[v_dimensions])::vector as centre
    from sample as s
  ),
  -- With unit vectors, the cosine around the centre needs only two inner products a row.
  frame as materialized (
    select m.query::halfvec as query, m.centre::halfvec as centre, l2_normalize(m.query - m.centre)::halfvec as direction,
      inner_product(m.centre, l2_normalize(m.query - m.centre)) as lift, 1 + inner_product(m.centre, m.centre) as reach
    from means as m
  )
  select f.*, s.* into v_q from frame as f, lateral (
    select sum(s.c) / (count(*) + v_imagined) as mean,
      sqrt((regr_sxx(s.c, s.c) + v_imagined * v_usual_spread ^ 2) / (count(*) + v_imagined)) as spread
    from (
      select (inner_product(s.embedding, f.direction) - f.lift) / sqrt(f.reach - 2 * inner_product(s.embedding, f.centre)) as c
      from sample as s offset 0) as s
  ) as s;
  if v_q.centre is null then
    return;
  end if;

  return query
  select anchor._address(x.document_id, x.position, x.passage),
    ((inner_product(x.embedding, v_q.direction) - v_q.lift) / sqrt(v_q.reach - 2 * inner_product(x.embedding, v_q.centre)) - v_q.mean) / v_q.spread,
    inner_product(x.embedding, v_q.query)
  from (
    select p.address, bool_or(p.is_given) as is_given
    from (
      select unnest(addresses), true
      union all
      select n.*, false from unnest(corpora) as c, anchor._nearest(v_space, v_dimensions, v_q.direction, c, audiences) as n
    ) as p (address, is_given)
    group by p.address
  ) as p, lateral (
    -- Of a reply, only the first passage has a vector.
    select x.* from anchor.vectors as x
    where (x.workspace_id, x.document_id, x.position, x.space)
      = (v_workspace, (p.address >> 32)::integer, ((p.address >> 10) & 4194303)::integer, v_space)
      and x.passage <= (p.address & 1023)::integer
    order by x.passage desc limit 1
  ) as x
  where (audiences is null or x.audience = any (audiences)) and (p.is_given or inner_product(x.embedding, v_q.query) >= v_related);
end
$$;
