create or replace function anchor.capture_cursors(agent text default 'main') returns table (session text, cursor text)
language sql stable set search_path = '' as $$
  select d.session, d.cursor
  from anchor.documents as d
  where d.workspace_id = anchor._scope() and d.agent = capture_cursors.agent and d.cursor is not null and anchor._reads_all()
  order by d.path
$$;

comment on function anchor.capture_cursors is 'Where capture stopped in each of an agent''s sessions. For the owner only.';
