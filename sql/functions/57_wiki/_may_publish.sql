create or replace function anchor._may_publish() returns boolean
language sql stable as $$
  select anchor._reads_all() and coalesce((anchor._key()).permission = 'admin', true)
$$;
