create or replace function anchor.find_receipt(request text) returns json
language plpgsql volatile set search_path = '' as $$
declare
  v_id uuid := anchor._receipt_id(request);
  v_result json;
begin
  perform pg_advisory_xact_lock(uuid_hash_extended(v_id, 4));
  -- An update, so that this answer too waits for a synchronous standby. The first may never have reached it.
  update anchor.receipts as r set at = now()
  where r.workspace_id = anchor._workspace() and r.id = v_id
  returning r.result into v_result;
  if found and v_result is null then
    perform anchor._refuse('conflict', 'this request was carried out before, and its answer was not kept', 'Do not send it again.');
  end if;
  return v_result;
end
$$;

comment on function anchor.find_receipt is
'The answer that a request got before, or null. Waits for a first attempt that is still running.
  select coalesce(anchor.find_receipt(''r1''), anchor.keep_receipt(''r1'', ''memory_log'', to_json(anchor.memory_log(''Picked oak''))));';
