create or replace function anchor._chunks(content text) returns text[]
language sql immutable parallel safe as $$
  select string_to_array(replace(content, e'\n', ' '), ' ')
$$;
