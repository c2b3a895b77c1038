create or replace function anchor.insight_dismiss(inout id uuid, out kind text)
language sql volatile set search_path = '' set jit = off as $$
  select s.id, s.kind from anchor._settle(id, 'dismiss') as s
$$;

comment on function anchor.insight_dismiss is 'Puts an insight away for good, and changes no memory.';
