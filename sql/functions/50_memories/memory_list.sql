create or replace function anchor.memory_list(
  after uuid default null, "limit" integer default 1000, corpus text default 'memory', include_history boolean default false
) returns setof anchor._records
language sql stable set search_path = '' as $$
  select v.*
  from anchor._records as v
  where (v.corpus = memory_list.corpus or memory_list.corpus = 'memory' and v.corpus = 'history' and v.type is not null)
    and (include_history or v.status = 'active')
    and (v.document_id, v.position) > (
      coalesce((select r.document_id from anchor._readable as r where r.id = memory_list.after), 0),
      coalesce((select r.position from anchor._readable as r where r.id = memory_list.after), 0)
    )
  order by v.document_id, v.position
  limit least(memory_list."limit", 5000)
$$;

comment on function anchor.memory_list is
'The visible memories, or with corpus daily the blocks of the notes, in the order in which they were first stored.
include_history adds the superseded and the expired. Pass the last id as after for the next page.';
