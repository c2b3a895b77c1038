create or replace function anchor.session_messages(
  session text, agent text default 'main', start integer default 1, "end" integer default null
)
returns table (
  id uuid, message_id text, "position" integer, role text, said_by text, at timestamptz, text text, citation text
)
language sql stable set search_path = '' as $$
  select v.id, v.message_id, v.position, v.role, anchor._said_by(v.audience, v.from_owner, v.role, v.speaker, v.sender),
    v.at, v.content, anchor._citation(v.path, v.first_line, v.last_line)
  from anchor._visible as v
  where v.document_id = (select anchor._document_at(anchor._session_path(session_messages.agent, session_messages.session)))
    and v.position between start and coalesce("end", 2147483647)
  order by v.position
  limit 1000
$$;

comment on function anchor.session_messages is
'A session''s messages in order, from the position start to end, and at most 1,000 a call.';
