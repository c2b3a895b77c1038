create or replace function anchor.memory_around(lookup text, before integer default 5, after integer default 5)
returns table (id uuid, path text, corpus text, role text, said_by text, at timestamptz, text text, citation text)
language sql stable set search_path = '' set jit = off as $$
  select v.id, v.path, v.corpus, v.role, anchor._said_by(v.audience, v.from_owner, v.role, v.speaker, v.sender), v.at,
    anchor._body(v.title, v.content), anchor._citation(v.path, v.first_line, v.last_line)
  from (
    select r.document_id, r.position from anchor._resolve(lookup) as r
    where r.forgotten_at is null and r.corpus in ('sessions', 'daily')
    limit 1
  ) as named, lateral (
    (
      select v.* from anchor._visible as v where v.document_id = named.document_id and v.position < named.position
      order by v.position desc limit least(before, 500)
    ) union all (
      select v.* from anchor._visible as v where v.document_id = named.document_id and v.position >= named.position
      order by v.position limit least(after, 500) + 1
    )
  ) as v
  order by v.position
$$;

comment on function anchor.memory_around is
'A message, or a block of a daily note, with up to 500 of those before it and after it.';
