-- The terms of the index that are one slip of the fingers away from a term that it lacks.
create or replace function anchor._near_terms(workspace uuid, typed text, corpora text[], audiences text[])
returns table (term text, corpus text, passages integer)
language plpgsql stable rows 1 as $$
declare
  v_slips text[] := array(
    select unnest(array[
      overlay(typed placing '_' from i for 1), overlay(typed placing '_' from i + 1 for 0),
      overlay(typed placing '' from i for 1),
      overlay(typed placing reverse(substr(typed, i, 2)) from i for 2)])
    from generate_series(1, length(typed)) as i);
begin
  return query
  select l.term, l.corpus, l.passages
  from (
    select distinct prefix from unnest(array[
      left(typed, 2), reverse(left(typed, 2)) || substr(typed, 3, 2), overlay(left(typed, 4) placing '' from 2 for 1),
      left(typed, 1) || reverse(substr(typed, 2, 2))]) as prefix
    where prefix = left(typed, 2) or not starts_with(prefix, left(typed, 2))
  ) as starts, lateral (
    select l.term, l.corpus, l.audience, l.passages
    from anchor._open_lists as l
    where l.workspace_id = workspace and l.term > starts.prefix and l.term < starts.prefix || U&'\FFFF'
      and octet_length(l.term) between octet_length(typed) - 2 and octet_length(typed) + 2
    offset 0) as l
  where l.term like any (v_slips) and l.corpus = any (corpora) and (audiences is null or l.audience = any (audiences));
end
$$;
