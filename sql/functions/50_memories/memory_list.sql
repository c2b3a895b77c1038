create or replace function anchor.memory_list(
  after uuid default null, "limit" integer default 1000, corpus text default 'memory', include_history boolean default false
) returns setof anchor._records
language sql stable set search_path = '' set enable_sort = off set jit = off as $$
  select v.*
  from (
    select e.id from anchor.entries as e
    where e.workspace_id = (select anchor._scope()) and e.message_id is null and e.forgotten_at is null
      and (e.corpus = memory_list.corpus or include_history and memory_list.corpus = 'memory' and e.corpus = 'history' and e.type is not null)
      and (e.document_id, e.position) > (
        coalesce((select r.document_id from anchor._readable as r where r.id = memory_list.after), 0),
        coalesce((select r.position from anchor._readable as r where r.id = memory_list.after), 0)
      )
    order by e.document_id, e.position
    offset 0
  ) as listed, lateral (select v.* from anchor._records as v where v.id = listed.id offset 0) as v
  where include_history or v.status = 'active'
  limit least(memory_list."limit", 5000)
$$;

comment on function anchor.memory_list is
'The visible memories, or with corpus daily the blocks of the notes, in the order in which they were first stored.
include_history adds the superseded and the expired. Pass the last id as after for the next page.';
