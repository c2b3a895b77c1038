-- The lists that answer to a word of a question: those of its forms, and of the longer stems of its family.
create or replace function anchor._word_lists(
  workspace uuid, word text, stem text, languages regdictionary[], corpora text[], audiences text[]
) returns table (term text, corpus text, passages integer)
language sql stable as $$
  select l.term, l.corpus, l.passages
  from (
    select l.term, l.corpus, l.audience, l.passages
    from anchor._open_lists as l
    where l.workspace_id = workspace and l.term = any ((select anchor._word_forms(word, stem, languages))::text[])
    union all
    select l.*
    from (
      select l.term, l.corpus, l.audience, l.passages
      from anchor._open_lists as l
      where length(stem) >= 5 and stem collate "C" !~ '[ -@_]'
        and l.workspace_id = workspace and l.term >= stem || 'a' and l.term < stem || U&'\FFFF'
        and l.corpus = any (corpora) and (audiences is null or l.audience = any (audiences))
      limit 200) as l
    where l.term !~ '[ -@_]'
  ) as l
  where array_position(corpora, l.corpus) > 0 and (audiences is null or l.audience = any (audiences))
  offset 0
$$;
