create or replace function anchor.last_retraction() returns uuid
language plpgsql stable set search_path = '' as $$
begin
  return coalesce((select w.retraction from anchor.workspaces as w where w.workspace_id = anchor._workspace()), anchor._workspace());
end
$$;

comment on function anchor.last_retraction is
'Changes whenever an entry is forgotten, deleted or shared differently. Whoever keeps earlier answers must then drop them.';
