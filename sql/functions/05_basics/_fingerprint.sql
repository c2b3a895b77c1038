create or replace function anchor._fingerprint(content text) returns uuid
language sql stable parallel safe as $$
  select anchor._digest(anchor._one_line(content))
$$;
