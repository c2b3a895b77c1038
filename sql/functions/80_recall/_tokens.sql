-- An estimate that errs on the high side: 3.5 characters a token, and a token for each character outside ASCII.
create or replace function anchor._tokens(value text) returns integer
language sql immutable parallel safe as $$
  select ceil(length(value) / 3.5 + (octet_length(value) - length(value)) / 2.0)::integer
$$;
