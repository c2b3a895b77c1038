-- A generic plan, because one made for a workspace that the statistics do not know yet may read all of it.
create or replace function anchor._document_at(path text) returns integer
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
  return (select d.document_id from anchor.documents as d where d.workspace_id = anchor._scope() and d.path = _document_at.path);
end
$$;
