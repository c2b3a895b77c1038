-- The advisory lock that guards a workspace's terms and postings.
create or replace function anchor._index_lock(workspace uuid) returns bigint
language sql immutable parallel safe as $$
  select uuid_hash_extended(workspace, 30)
$$;
