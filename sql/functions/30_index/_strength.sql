-- BM25's factor for a term that occurs `times` in a passage of `size` terms, in sixteenths (k1 = 1, b = 0.5).
-- The usual length is a constant, so a posting never goes stale. Short statements count as equally long,
-- which leaves it to their age to decide between them.
create or replace function anchor._strength(times integer, size integer) returns integer
language sql immutable parallel safe as $$
  select least(greatest(1280 * times / (40 * times + 20 + greatest(size, 10)), 1), 31)
$$;
