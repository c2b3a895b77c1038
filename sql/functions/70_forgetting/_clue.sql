-- Sixteen bits of a term: enough to pass over most messages, too few to tell the word.
create or replace function anchor._clue(term text) returns integer
language sql immutable parallel safe as $$
  select hashtext(term collate "C") & 65535
$$;
