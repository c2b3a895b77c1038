create or replace function anchor._idf(with_term float8, passages float8) returns float8
language sql immutable parallel safe as $$
  select ln((passages + 1) / (least(with_term, passages) + 0.5))
$$;
