-- How many of a claim's terms a text must have before it can be a repeat: half, and two where there are two.
create or replace function anchor._terms_needed(terms text[]) returns integer
language sql immutable parallel safe as $$
  select least(cardinality(terms), greatest(2, (cardinality(terms) + 1) / 2))
$$;
