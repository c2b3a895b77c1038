-- The terms of a text's capitalised words and numbers.
create or replace function anchor._names(value text) returns text[]
language sql stable as $$
  select anchor._terms(coalesce(string_agg(word[1], ' '), ''))
  from regexp_matches(value, '\m[[:upper:][:digit:]]\w*', 'g') as word
$$;
