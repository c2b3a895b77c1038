create or replace function anchor.memory_status(
  out counts jsonb, out last_capture_at timestamptz, out last_recall_at timestamptz, out last_injection_at timestamptz,
  out skips jsonb, out rejected jsonb, out queues jsonb, out warnings text[]
)
language plpgsql stable set search_path = '' set jit = off set enable_seqscan = off as $$
declare
  v_workspace uuid := anchor._scope();
  v_last_offer timestamptz;
  v_uncaptured integer;
begin
  select jsonb_build_object('memory', 0, 'sessions', anchor._count_messages(), 'daily', 0, 'wiki', 0)
    || coalesce(jsonb_object_agg(c.corpus, c.count), '{}')
  into counts
  from (
    select v.corpus, count(*) from anchor._visible as v where v.message_id is null and v.corpus <> 'sessions' group by v.corpus
  ) as c;
  select '{}', '{}', '{}', '{}' into skips, rejected, queues, warnings;
  -- Activity tells when the owner talks, so nobody else sees it.
  if not anchor._reads_all() then
    return;
  end if;

  queues := anchor._queues();
  select max(a.at) filter (where a.kind = 'capture' and a.count > 0), max(a.at) filter (where a.kind = 'capture'),
    max(a.at) filter (where a.kind = 'recall'), max(a.at) filter (where a.kind = 'recall' and a.count > 0)
  into last_capture_at, v_last_offer, last_recall_at, last_injection_at
  from anchor.activity as a
  where a.workspace_id = v_workspace;

  select coalesce(jsonb_object_agg(s.reason, s.count) filter (where s.kind = 'capture'), '{}'),
    coalesce(jsonb_object_agg(s.reason, s.count) filter (where s.kind = 'extraction'), '{}')
  into skips, rejected
  from (
    select a.kind, skip.key as reason, sum(skip.value::integer) as count
    from anchor.activity as a, jsonb_each_text(a.skips) as skip
    where a.workspace_id = v_workspace and a.kind = any ('{capture,extraction}')
    group by a.kind, skip.key
  ) as s;

  select count(*) into v_uncaptured from anchor.activity as a
  where a.workspace_id = v_workspace and a.kind = 'recall' and a.at > coalesce(last_capture_at, '-infinity');
  if v_uncaptured >= 15 then
    warnings := warnings || format('Capture has stopped: %s recalls have passed with no turn stored. %s', v_uncaptured, case
      when v_last_offer > coalesce(last_capture_at, '-infinity') then 'Turns arrive but are skipped: see the reasons, and run anchor doctor.'
      else 'Check that autoRetain is on and plugins.entries.anchor.hooks.allowConversationAccess is true '
        '(anchor setup openclaw sets it), then restart the gateway.'
    end);
  end if;
end
$$;

comment on function anchor.memory_status is
'Counts by corpus and, for the owner: the last capture, recall and injection, the skips and rejected proposals of the last 90 days,
queue depths, and warnings with their cure.';
