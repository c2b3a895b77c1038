-- The words of a speaker's name. They are not stemmed: Jules is not July.
create or replace function anchor._name_terms(name text) returns text[]
language sql immutable parallel safe as $$
  select (string_to_array(anchor._stop_words(left(name, 80)), ' '))[:6]
$$;
