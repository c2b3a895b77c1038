create or replace function anchor.memory_browse(
  status text default 'active', type text default null, skip integer default 0, "limit" integer default 50
) returns setof anchor._records
language sql stable set search_path = '' set jit = off as $$
  select v.*
  from (
    select v.id, v.at, v.document_id
    from anchor._records as v
    where v.corpus = 'memory' and v.status = memory_browse.status and (memory_browse.type is null or v.type = memory_browse.type)
    order by v.at desc, v.document_id desc
    offset skip limit least(memory_browse."limit", 1000)
  ) as page, lateral (select v.* from anchor._records as v where v.id = page.id offset 0) as v
  order by page.at desc, page.document_id desc
$$;

comment on function anchor.memory_browse is 'A page of the active or the expired memories, the last said first.';
