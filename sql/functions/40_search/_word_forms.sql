-- The terms that may stand for a word of a question: its stem in each language of the workspace, the shorter
-- stems of its family (photographi, photograph), and the mark of a speaker of that name.
create or replace function anchor._word_forms(word text, stem text, languages regdictionary[]) returns text[]
language plpgsql immutable parallel safe as $$
declare
  v_forms text[] := array[stem, '@' || lower(word collate "C")];
  v_language regdictionary;
begin
  foreach v_language in array languages loop
    v_forms := v_forms || anchor._stem(word, v_language);
  end loop;
  if stem collate "C" !~ '[ -@_]' then
    for n in 5..least(length(stem) - 1, 20) loop
      v_forms := v_forms || left(stem, n);
    end loop;
  end if;
  return v_forms;
end
$$;
