-- Puts pgvector's types and operators on the search path, wherever it is installed, until the calling function,
-- which must pin its own path, returns. False without a version that has iterative index scans.
create or replace function anchor._use_pgvector() returns boolean
language plpgsql stable as $$
begin
  perform set_config('search_path', e.extnamespace::regnamespace::text, true)
  from pg_catalog.pg_extension as e
  where e.extname = 'vector' and e.extversion !~ '^0\.[0-7]\.';
  return found;
end
$$;
