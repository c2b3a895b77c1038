-- A text's sentences as sets of search terms, without the words that only frame a fact. A name is a
-- capitalised word or a number; the first word of a sentence is only perhaps one.
create or replace function anchor._claims(value text)
returns table (sentence text, terms text[], gist uuid)
language sql stable as $$
  with framing as materialized (
    select anchor._terms('user owner please remember forget forgot forgotten note delete erase remove ok okay') as terms
  ),
  claims as materialized (
    select s.sentence, array(
      select unnest(anchor._terms(s.sentence)) collate "C" except select unnest(f.terms) order by 1
    ) as terms
    from framing as f, regexp_split_to_table(value, '[.!?;](\s+|$)|[\n。！？]') as s (sentence)
  )
  select c.sentence, c.terms, anchor._digest(array_to_string(c.terms, ' ')) from claims as c where c.terms <> '{}'
$$;
