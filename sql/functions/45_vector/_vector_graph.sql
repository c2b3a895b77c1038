-- The name of a space's HNSW index. Each large space has its own, because a shared one would hand a workspace
-- its neighbours' nearest rows, only for row-level security to drop them.
create or replace function anchor._vector_graph(space integer) returns text
language sql stable as $$
  select format('vectors_%s_%s', replace(anchor._scope()::text, '-', ''), space)
$$;
