-- The terms of a sentence's numbers and capitalised words, leaving out the word that opens it.
create or replace function anchor._names(sentence text) returns text[]
language sql stable as $$
  select anchor._terms(coalesce(string_agg(word[1], ' '), ''))
  from regexp_matches(regexp_replace(sentence, '^\W*[[:alpha:]]+', ''), '\m[[:upper:][:digit:]]\w*', 'g') as word
$$;
