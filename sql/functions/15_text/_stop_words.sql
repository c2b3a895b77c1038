-- What stands in for the terms of a text that has nothing but stop words ("to be or not to be").
create or replace function anchor._stop_words(content text) returns text
language plpgsql immutable strict parallel safe as $$
begin
  return lower(array_to_string(anchor._query_words(content), ' ') collate "C");
end
$$;
