-- Inserts entries with all their columns. Those of a document go to its end, and keep their numbers where these are
-- free, so that citations still hold.
create or replace function anchor._add_entries(arrivals anchor.entries[]) returns uuid[]
language plpgsql volatile as $$
declare
  v_placed anchor.entries[] := '{}';
  v_before anchor.documents[] := '{}';
  v_document anchor.documents;
  v_entry anchor.entries;
  v_shift integer;
begin
  foreach v_entry in array arrivals loop
    if v_entry.document_id is null then
      v_entry.document_id := nextval('anchor.document_ids');
    else
      if v_entry.document_id is distinct from v_document.document_id then
        select d.* into v_document from anchor.documents as d where d.workspace_id = v_entry.workspace_id and d.document_id = v_entry.document_id;
        v_before := v_before || v_document;
      end if;
      v_shift := greatest(v_document.line_count + 1 - v_entry.first_line, 0);
      v_entry.position := greatest(v_entry.position, v_document.entry_count + 1);
      v_entry.first_line := v_entry.first_line + v_shift;
      v_entry.last_line := v_entry.last_line + v_shift;
      v_document.entry_count := v_entry.position;
      v_document.line_count := v_entry.last_line;
    end if;
    v_placed := v_placed || v_entry;
  end loop;
  insert into anchor.entries select * from unnest(v_placed) on conflict (workspace_id, id) do nothing;

  update anchor.documents as d set entry_count = n.position, line_count = n.last_line
  from (select e.document_id, max(e.position) as position, max(e.last_line) as last_line from unnest(v_placed) as e group by e.document_id) as n
  where d.workspace_id = anchor._workspace() and d.document_id = n.document_id
    and d.document_id = any (array(select b.document_id from unnest(v_before) as b));
  perform anchor._withdraw_arrivals(array(select e.id from unnest(v_placed) as e))
  where exists (select from anchor.forgettings as f where f.workspace_id = anchor._workspace());
  return array(select e.id from unnest(v_placed) as e);
end
$$;
