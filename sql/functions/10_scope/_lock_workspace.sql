-- Writers share this lock. Forgetting takes it alone, so that no write slips past a forgetting unseen.
create or replace function anchor._lock_workspace(alone boolean) returns void
language sql volatile as $$
  select case
    when alone then pg_advisory_xact_lock(uuid_hash_extended(anchor._scope(), 1))
    else pg_advisory_xact_lock_shared(uuid_hash_extended(anchor._scope(), 1))
  end
$$;
