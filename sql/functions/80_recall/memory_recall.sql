create or replace function anchor.memory_recall(
  query text default null, max_results integer default 10, embedding jsonb default null
) returns setof anchor.hit
language plpgsql stable set search_path = '' as $$
declare
  v_hit anchor.hit;
begin
  if query ~ '\S' then
    return query select * from anchor.memory_search(query, 'memory', max_results, embedding => embedding);
    return;
  elsif (max_results between 1 and 100) is not true then
    perform anchor._refuse('invalid_input', format('max_results is %s', max_results), 'Use 1 to 100.');
  end if;
  for v_hit.id, v_hit.path, v_hit.start_line, v_hit.end_line, v_hit.score, v_hit.snippet, v_hit.corpus, v_hit.citation, v_hit.at in
    select v.id, v.path, v.first_line, v.last_line, v.importance / 100.0,
      anchor._attributed(left(anchor._body(v.title, v.content), 700), v.audience, v.from_owner, v.speaker, v.sender),
      v.corpus, anchor._citation(v.path, v.first_line, v.last_line), v.at
    from anchor._visible as v
    where v.corpus = 'memory'
    order by v.importance desc, v.updated_at desc, v.document_id
    limit max_results
  loop
    return next v_hit;
  end loop;
end
$$;

comment on function anchor.memory_recall is
'With a query, searches the memories and daily notes. With none, gives the most important and newest memories.';
