create or replace function anchor._digest(value text) returns uuid
language sql stable parallel safe as $$
  select encode(substr(sha256(convert_to(value, 'UTF8')), 1, 16), 'hex')::uuid
$$;
