-- Appends the arrivals that an open document does not have yet, saves the document, and returns their ids.
create or replace function anchor._append(document anchor.documents, arrivals anchor._arrival[]) returns uuid[]
language plpgsql volatile as $$
declare
  v_workspace uuid := document.workspace_id;
  v_ids uuid[];
  v_last_line integer;
  v_earliest timestamptz;
begin
  with fresh as (
    select distinct on (a.id) a.*, anchor._line_count(anchor._body(a.title, a.content)) as lines
    from unnest(arrivals) with ordinality as a
    where (select true from anchor.entries as e where e.workspace_id = v_workspace and e.id = a.id) is null
    order by a.id, a.ordinality
  ),
  added as (
    insert into anchor.entries as e (
      workspace_id, user_id, corpus, document_id, position, first_line, last_line,
      id, at, audience, from_owner, sender, speaker, role, message_id, source, title, content
    )
    select v_workspace, document.user_id, case when document.session is null then 'daily' else 'sessions' end,
      document.document_id, document.entry_count + row_number() over in_order,
      document.line_count + sum(f.lines) over in_order - f.lines + 1, document.line_count + sum(f.lines) over in_order,
      f.id, f.at, f.audience, f.from_owner, f.sender, f.speaker, f.role, f.message_id, f.source, f.title, f.content
    from fresh as f
    window in_order as (order by f.ordinality rows unbounded preceding)
    returning e.id, e.last_line, e.at
  )
  select coalesce(array_agg(a.id), '{}'), max(a.last_line), min(a.at) into v_ids, v_last_line, v_earliest from added as a;

  update anchor.documents as d
  set entry_count = d.entry_count + cardinality(v_ids), line_count = coalesce(v_last_line, d.line_count),
    session_key = document.session_key, cursor = document.cursor
  where d.workspace_id = v_workspace and d.document_id = document.document_id;

  if exists (
    select from anchor.forgettings as f where f.workspace_id = v_workspace and f.at > v_earliest - interval '1 hour'
  ) then
    perform anchor._withdraw_arrivals(v_ids);
  end if;
  return v_ids;
end
$$;
