create or replace function anchor.session_arc(session text default null)
returns table (state text, id uuid, content text, at timestamptz, citation text)
language sql stable set search_path = '' as $$
  select case when m.type = 'decision' then 'decided' else 'open' end, m.id, m.content, m.at,
    anchor._citation(m.path, m.first_line, m.last_line)
  from anchor._arc(case
    when session is null then (select l.document_id from anchor._last_message(null, null) as l)
    else coalesce(anchor._document_at(anchor._session_path(anchor._caller() ->> 'agent', session)), anchor._document_at(session))
  end, '-infinity', 'infinity') as m
$$;

comment on function anchor.session_arc is
'What was decided in a session and what it left open, given its id or path. By default, the caller''s last session.';
