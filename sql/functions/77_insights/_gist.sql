-- A short statement without its negation and the words that two tellings of it differ in. Each word gets spaces of its
-- own, since a lookahead would take several times as long.
create or replace function anchor._gist(statement text) returns text
language sql immutable parallel safe as $$
  select replace(regexp_replace(
    ' ' || replace(replace(replace(rtrim(lower(statement collate "C"), '.! '), '’', ''''), ', ', ' '), ' ', '  ') || ' ',
    ' (?:i|i''m|my|user|user''s|the|an?|am|is|really|also|still|now|do|does|(?:do|does|is)n''t|not|never|no  longer|any *more) ', '', 'g'
  ), 's ', ' ')
$$;
