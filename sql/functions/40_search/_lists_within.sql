-- How many of the first lists fit a budget of postings. It is exceeded only to reach `fewest` postings.
create or replace function anchor._lists_within(
  sizes integer[], budget float8, fewest integer, out terms integer, out postings float8
)
language plpgsql immutable parallel safe as $$
begin
  terms := 0;
  postings := 0;
  while terms < cardinality(sizes) and (postings + sizes[terms + 1] <= budget or postings < fewest) loop
    terms := terms + 1;
    postings := postings + sizes[terms];
  end loop;
end
$$;
