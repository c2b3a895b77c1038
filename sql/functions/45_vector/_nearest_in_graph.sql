-- The planner takes a partial index only for a statement that spells out its condition.
create or replace function anchor._nearest_in_graph(
  space integer, dimensions integer, direction anyelement, corpus text, audiences text[], most integer
) returns setof bigint
language plpgsql stable set enable_sort = off as $$
begin
  perform set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '100', true);
  return query execute format(
    'select anchor._address(x.document_id, x.position, x.passage) from anchor.vectors as x
    where x.space = %s and x.workspace_id = $4 and x.corpus = $2 and ($3 is null or x.audience = any ($3))
    order by x.embedding::halfvec(%s) <#> $1 limit %s', space, dimensions, most
  ) using direction, corpus, audiences, anchor._scope();
end
$$;
