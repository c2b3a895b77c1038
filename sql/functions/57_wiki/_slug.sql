-- A name as one step of a path. It has no dot or slash, so it is safe as a file's name too.
create or replace function anchor._slug(name text) returns text
language sql stable as $$
  select coalesce(
    nullif(btrim(left(btrim(regexp_replace(
      lower(normalize(name)) collate "C", '[^a-z0-9\u00c0-\u1fff\u3040-\ud7ff\uf900-\ufdff\U00020000-\U0003ffff]+', '-', 'g'
    ), '-'), 60), '-'), ''),
    anchor._refuse('invalid_input', format('%L cannot name a topic or an article', name), 'Use a letter or a digit in it.')::text
  )
$$;
