create or replace function anchor._restored_digest(daily text, fingerprint uuid) returns uuid
language sql stable parallel safe as $$
  select anchor._digest(coalesce(daily, '') || '/' || fingerprint::text)
$$;
