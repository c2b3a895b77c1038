create or replace function anchor.sync(out queues jsonb)
language sql volatile set search_path = '' as $$
  select anchor._queues()
$$;

comment on function anchor.sync is
'How much background work waits, by queue. The adapter does that work first, so it gets zeros.';
