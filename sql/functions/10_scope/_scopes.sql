create or replace function anchor._scopes() returns text[]
language sql stable parallel safe as $$
  select string_to_array(nullif(current_setting('anchor.scopes', true), ''), ',')
$$;
