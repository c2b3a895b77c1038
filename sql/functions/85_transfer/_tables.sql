-- What an export does with each table. Those with no reason to stay out are exported, in the order that import_rows
-- needs: forgettings come last, so that arrivals meet only those that this workspace had before.
create or replace function anchor._tables() returns table (name text, left_out text)
language sql immutable as $$
  select unnest('{retention,documents,entries,evidence,turns,extraction,audit,activity,restored_blocks,imported_files,settled_insights,forgettings}'::text[]), null
  union all
  select unnest('{passages,pending_postings,vocabulary,postings,edges,vector_spaces,vector_queue,vectors}'::text[]), 'rebuilt from the entries'
  union all
  select unnest('{workspaces,keys,sign_ins,receipts}'::text[]), 'about access to this database'
$$;
