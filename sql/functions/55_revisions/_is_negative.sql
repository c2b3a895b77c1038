-- Search terms leave negation out, so "I like figs" and "I don't like figs" are told apart by this.
create or replace function anchor._is_negative(statement text) returns boolean
language sql immutable parallel safe as $$
  select statement collate "C" ~* 'n[''’]t\M|\m(not|dont|cannot|never|no longer|hates?|dislikes?)\M'
$$;
