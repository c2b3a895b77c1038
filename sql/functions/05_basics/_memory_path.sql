create or replace function anchor._memory_path(id uuid) returns text
language sql immutable parallel safe as $$
  select 'db-memory/items/' || id::text || '.md'
$$;
