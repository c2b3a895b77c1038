create or replace function anchor.memory_list(
  after uuid default null, "limit" integer default 1000, corpus text default 'memory'
)
returns table (
  id uuid, path text, title text, content text, canonical_key text, type text, tags text[], importance smallint,
  audience text, shared boolean, said_by text, version integer, at timestamptz, expires_at timestamptz
)
language sql stable set search_path = '' as $$
  select v.id, v.path, v.title, v.content, v.canonical_key, v.type, v.tags, v.importance, v.audience, v.shared,
    anchor._said_by(v.audience, v.from_owner, v.role, v.speaker, v.sender), v.version, v.at, v.expires_at
  from anchor._visible as v
  where v.corpus = memory_list.corpus and (v.document_id, v.position) > (
    coalesce((select r.document_id from anchor._readable as r where r.id = memory_list.after), 0),
    coalesce((select r.position from anchor._readable as r where r.id = memory_list.after), 0)
  )
  order by v.document_id, v.position
  limit least(memory_list."limit", 5000)
$$;

comment on function anchor.memory_list is
'The visible memories, or with corpus daily the blocks of the notes, in the order in which they were first stored.
Pass the last id as after for the next page.';
