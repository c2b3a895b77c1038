-- The addresses of one corpus's passages that lie furthest in a direction, which is a halfvec.
create or replace function anchor._nearest(space integer, dimensions integer, direction anyelement, corpus text, audiences text[])
returns setof bigint
language plpgsql stable rows 30 as $$
#variable_conflict use_variable
declare
  v_most constant integer := 30;
  v_scan_while_building constant integer := 20000;
  v_workspace uuid := anchor._scope();
begin
  if exists (select from pg_catalog.pg_index as i where i.indexrelid = to_regclass('anchor.' || anchor._vector_graph(space)) and i.indisvalid) then
    if exists (
      (select from anchor.vectors as x
      where audiences is null and (x.workspace_id, x.space, x.corpus) = (v_workspace, space, corpus) order by x.shuffle)
      union all
      select from unnest(audiences) as a (audience), lateral (
        select from anchor.vectors as x
        where (x.workspace_id, x.space, x.audience, x.corpus) = (v_workspace, space, a.audience, corpus) order by x.shuffle) as x
      offset anchor._exact_scan_limit()
    ) then
      return query select * from anchor._nearest_in_graph(space, dimensions, direction, corpus, audiences, v_most);
      return;
    end if;
  end if;

  return query
  select anchor._address(x.document_id, x.position, x.passage)
  from (
    (select x.document_id, x.position, x.passage, x.embedding <#> direction as distance from anchor.vectors as x
    where audiences is null and (x.workspace_id, x.space, x.corpus) = (v_workspace, space, corpus) order by x.shuffle)
    union all
    select x.* from unnest(audiences) as a (audience), lateral (
      select x.document_id, x.position, x.passage, x.embedding <#> direction from anchor.vectors as x
      where (x.workspace_id, x.space, x.audience, x.corpus) = (v_workspace, space, a.audience, corpus) order by x.shuffle) as x
    limit v_scan_while_building
  ) as x
  order by x.distance, 1
  limit v_most;
end
$$;
