create or replace function anchor.derive(most integer default 500, out messages integer, out changed integer)
language plpgsql volatile
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off as $$
declare
  v_ids uuid[];
begin
  perform anchor._begin_extraction();
  with batch as materialized (
    select e.id, e.document_id, e.position
    from (select u.* from anchor._unread('rules') as u order by u.document_id limit most) as u, lateral (
      select e.id, e.document_id, e.position from anchor.entries as e
      where e.workspace_id = anchor._workspace() and e.document_id = u.document_id and e.position > u.position
      order by e.position limit most
    ) as e
    limit most
  ),
  reached as (
    insert into anchor.extraction (extractor, document_id, position)
    select 'rules', b.document_id, max(b.position) from batch as b group by b.document_id
    on conflict (workspace_id, extractor, document_id) do update set position = excluded.position
  )
  select count(*), array_agg(b.id) into messages, v_ids from batch as b;
  changed := 0;
  if messages > 0 then
    changed := anchor._accept_all(anchor._extract(v_ids), 'rules');
    perform anchor._reconcile(v_ids);
  end if;
  if messages < most then
    perform anchor._sweep();
  end if;
end
$$;

comment on function anchor.derive is
'Derives memories, with no model, from the next messages that wait. The adapter calls it behind each capture; in psql,
call it until it has read fewer messages than most. That last call also applies the retention.';
