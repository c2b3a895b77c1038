-- The words of a question, in order. The capital that opens a sentence marks no name, so it is dropped.
create or replace function anchor._query_words(query text) returns text[]
language plpgsql immutable strict parallel safe as $$
declare
  v_chunks text[] collate "C" := anchor._chunks(query);
begin
  return array(
    select case when word ~ '^[A-Z][a-z]*$' and (n = 1 or v_chunks[n - 1] ~ '[.?!:]$|^$') then lower(word) else word end
    from unnest(v_chunks) with ordinality as chunks (chunk, n), unnest(anchor._words(chunk)) as word);
end $$;
