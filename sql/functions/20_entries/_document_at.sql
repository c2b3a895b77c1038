create or replace function anchor._document_at(path text) returns integer
language sql stable as $$
  select d.document_id from anchor.documents as d where d.workspace_id = anchor._scope() and d.path = _document_at.path
$$;
