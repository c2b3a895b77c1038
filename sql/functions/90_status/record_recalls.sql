create or replace function anchor.record_recalls(recalls jsonb, out recorded integer)
language sql volatile set search_path = '' as $$
  with expired as (
    delete from anchor.activity as a
    where a.workspace_id = anchor._scope() and a.kind = any ('{capture,recall,extraction}') and a.at < now() - interval '90 days'
  ),
  added as (
    insert into anchor.activity (workspace_id, kind, at, count)
    select anchor._scope(), 'recall', now() - make_interval(secs => r.seconds_ago), r.count
    from jsonb_to_recordset(recalls) as r (seconds_ago double precision, count integer)
    returning 1
  )
  select count(*)::integer from added
$$;

comment on function anchor.record_recalls is
'Notes recalls for memory_status, each {seconds_ago, count}, and drops activity older than 90 days.
It is a call of its own because recall_context writes nothing.';
