-- Takes each workspace from the rows themselves: a superuser may edit several at once, with no scope set.
-- The settings pin plans that do not depend on statistics, which are stale just when a table grows fastest.
create or replace function anchor._keep_index() returns trigger
language plpgsql volatile
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set work_mem = '64MB'
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off as $$
begin
  if tg_op = 'INSERT' then
    perform anchor._index_entries(n.workspace_id, array_agg(n::anchor.entries))
    from new_entries as n
    where n.forgotten_at is null
    group by n.workspace_id;
  elsif tg_op = 'DELETE' then
    perform anchor._unindex_entries(o.workspace_id, array_agg(anchor._address(o.document_id, o.position, 0)))
    from old_entries as o
    where o.forgotten_at is null
    group by o.workspace_id;
  elsif tg_op = 'UPDATE' then
    perform anchor._unindex_entries(o.workspace_id, array_agg(anchor._address(o.document_id, o.position, 0)))
    from old_entries as o
    where o.forgotten_at is null
      and anchor._indexed_state(o) not in (
        select anchor._indexed_state(n) from new_entries as n where n.forgotten_at is null)
    group by o.workspace_id;
    perform anchor._index_entries(n.workspace_id, array_agg(n::anchor.entries))
    from new_entries as n
    where n.forgotten_at is null
      and anchor._indexed_state(n) not in (
        select anchor._indexed_state(o) from old_entries as o where o.forgotten_at is null)
    group by n.workspace_id;
  else
    truncate anchor.passages, anchor.pending_postings, anchor.vocabulary, anchor.postings cascade;
  end if;
  return null;
end
$$;

create or replace trigger index_inserted after insert on anchor.entries
referencing new table as new_entries for each statement execute function anchor._keep_index();

create or replace trigger index_updated after update on anchor.entries
referencing old table as old_entries new table as new_entries for each statement execute function anchor._keep_index();

create or replace trigger index_deleted after delete on anchor.entries
referencing old table as old_entries for each statement execute function anchor._keep_index();

create or replace trigger index_truncated after truncate on anchor.entries
for each statement execute function anchor._keep_index();
