create or replace function anchor.document_list(corpus text default 'sessions', skip integer default 0, "limit" integer default 50)
returns table (path text, id uuid, opening text, said_by text, first_at timestamptz, last_at timestamptz)
language sql stable set search_path = '' set jit = off as $$
  select d.path, head.id, left(head.content, 300),
    anchor._said_by(head.audience, head.from_owner, head.role, head.speaker, head.sender), head.at,
    (select v.at from anchor._visible as v where v.document_id = d.document_id order by v.position desc limit 1)
  from (
    select d.document_id, d.path from anchor.documents as d
    where d.workspace_id = (select anchor._scope()) and starts_with(d.path, 'sessions/') = (document_list.corpus = 'sessions')
    order by d.document_id desc
    offset 0
  ) as d, lateral (
    select v.* from anchor._visible as v where v.document_id = d.document_id order by v.position limit 1
  ) as head
  order by d.document_id desc
  offset skip limit least(document_list."limit", 1000)
$$;

comment on function anchor.document_list is
'A page of the sessions or, with corpus daily, of the daily notes, the last added first. id and opening are those of the
first entry that the caller may read.';
