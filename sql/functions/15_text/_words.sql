-- The words of a piece of text between two spaces. Most pieces are one plain word, and cost one match.
create or replace function anchor._words(chunk text) returns text[]
language sql immutable parallel safe as $$
  select case
    when chunk collate "C" ~ '^[A-Za-z][a-z]*$' then array[chunk]
    when chunk collate "C" ~ '^[(["*]*[A-Za-z][a-z]*(''(s|m|d|re|ve|ll))?[]).,!?:;"*]*$'
      then array[btrim(split_part(chunk, '''', 1), '.,!?:;"*()[]')]
    when octet_length(chunk) > 1 or chunk collate "C" between '0' and 'Z' then anchor._split_chunk(chunk)
  end
$$;
