create or replace function anchor._session_path(agent text, session text) returns text
language sql immutable parallel safe as $$
  select 'sessions/' || coalesce(agent, 'main') || '/' || session || '.jsonl'
$$;
