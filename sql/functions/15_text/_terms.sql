-- The distinct content terms of a text.
create or replace function anchor._terms(content text) returns text[]
language plpgsql stable strict parallel safe as $$
declare
  v_language regdictionary := anchor._language(content);
begin
  return array_remove(array(
    select distinct anchor._stem(word, v_language) from unnest(anchor._query_words(content)) as word), null);
end $$;
