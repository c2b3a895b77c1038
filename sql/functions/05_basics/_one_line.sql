create or replace function anchor._one_line(value text) returns text
language sql immutable parallel safe as $$
  select btrim(regexp_replace(value collate "C", '[\s\u0085\u2028\u2029]+', ' ', 'g'))
$$;
