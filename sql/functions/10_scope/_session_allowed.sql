-- The host's own session-visibility rules, which narrow the audience further.
create or replace function anchor._session_allowed(caller jsonb, agent text, session_key text) returns boolean
language sql immutable parallel safe as $$
  select (not caller ? 'visibleSessions' or coalesce(caller -> 'visibleSessions' ? session_key, false))
    and (caller -> 'onlyAgent' is distinct from 'true' or agent = coalesce(caller ->> 'agent', 'main'))
$$;
