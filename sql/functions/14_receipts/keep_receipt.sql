create or replace function anchor.keep_receipt(request text, operation text, result json) returns json
language plpgsql volatile set search_path = '' as $$
declare
  v_id uuid := anchor._receipt_id(request);
  -- Their answers are ids and counts. Another's may quote a text, or be a key.
  v_textless constant text[] := '{memory_store,memory_log,memory_forget,memory_restore,memory_edit,retain,import_blocks,mark_restored}';
begin
  insert into anchor.receipts (id, result) values (v_id, case when operation = any (v_textless) then result end);
  -- Ids are hashes, so one write in 256 sweeps its own stretch of them, and no index by time is needed.
  if right(v_id::text, 2) = '00' then
    delete from anchor.receipts as r
    where r.workspace_id = anchor._workspace() and r.id in (
      select n.id from (
        select s.id, s.at from anchor.receipts as s
        where s.workspace_id = anchor._workspace() and s.id > v_id order by s.id limit 2048 for update skip locked
      ) as n
      where n.at < now() - interval '90 days'
    );
  end if;
  return result;
end
$$;

comment on function anchor.keep_receipt is
'Notes, in the transaction of a write, that its request was carried out. Returns the result. See find_receipt.';
