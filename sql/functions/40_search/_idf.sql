create or replace function anchor._idf(with_term float8, passages float8) returns float8
language sql immutable parallel safe as $$
  select ln((passages + 1) / (case when with_term > passages then passages else with_term end + 0.5))
$$;
