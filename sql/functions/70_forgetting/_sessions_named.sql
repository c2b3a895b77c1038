-- The paths of the sessions that a bare path, or else an id, key or path, names. A session may not have been captured yet.
create or replace function anchor._sessions_named(lookup text, session text) returns text[]
language sql stable as $$
  select case
    when session is not null then coalesce((
      select array_agg(d.path order by d.document_id desc) from anchor.documents as d
      where d.workspace_id = anchor._scope() and _sessions_named.session in (d.session, d.session_key, d.path)
    ), array[anchor._session_path(anchor._caller() ->> 'agent', session)]) collate "default"
    else array(select p.path from anchor._parse_lookup(lookup) as p where p.first_line is null and starts_with(p.path, 'sessions/'))
  end
$$;
