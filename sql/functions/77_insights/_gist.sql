-- A short statement without its negation and the words that two tellings of it differ in.
create or replace function anchor._gist(statement text) returns text
language sql immutable parallel safe as $$
  select btrim(regexp_replace(
    ' ' || lower(statement collate "C") || ' ',
    ' (?:i|i[''’]m|my|user(?:[''’]s)?|the|an?|am|is|really|also|still|now|do|does|(?:do|does|is)n[''’]t|not|never|no longer|any ?more)[,.!]?(?= )'
    '|s?[,.!]+(?= )|s(?= )', '', 'g'
  ))
$$;
