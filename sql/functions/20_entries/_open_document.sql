-- Finds or makes a document and locks it, so that its entries are numbered without gaps.
create or replace function anchor._open_document(path text, agent text default null, session text default null)
returns anchor.documents
language plpgsql volatile as $$
declare
  v_document anchor.documents;
begin
  loop
    select d.* into v_document
    from anchor.documents as d
    where d.workspace_id = anchor._workspace() and d.path = _open_document.path
    for no key update;
    exit when found;
    insert into anchor.documents as d (path, agent, session)
    values (_open_document.path, _open_document.agent, _open_document.session)
    on conflict do nothing
    returning d.* into v_document;
    exit when found;
  end loop;
  return v_document;
end
$$;
