-- A very long line counts as several, so that any text can be read in bounded excerpts.
create or replace function anchor._lines(value text) returns text[]
language sql immutable parallel safe as $$
  select case
    when octet_length(value) <= 4000 then string_to_array(value, E'\n')
    else array(
      select substr(line.text, start, 4000)
      from string_to_table(value, E'\n') with ordinality as line (text, number),
        generate_series(1, greatest(length(line.text), 1), 4000) as start
      order by line.number, start
    )
  end
$$;
