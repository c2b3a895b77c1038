-- An entry's text as it is read and searched: imported blocks keep their headings as a first line.
create or replace function anchor._body(title text, content text) returns text
language sql immutable parallel safe as $$
  select coalesce(title || E'\n', '') || content
$$;
