create or replace function anchor._line_count(value text) returns integer
language sql immutable parallel safe as $$
  select case
    when octet_length(value) <= 4000 then greatest(cardinality(string_to_array(value, E'\n')), 1)
    else cardinality(anchor._lines(value))
  end
$$;
