-- Scripts that put no spaces between words, or glue particles to them, are cut into overlapping pairs of
-- characters. A Han character, or the first syllable of a Korean word, can be a word alone.
create or replace function anchor._split_unspaced(run text) returns text[]
language plpgsql immutable strict parallel safe as $$
declare
  v_letters text[] collate "C" := string_to_array(run, null);
begin
  return array(
    select gram
    from unnest(v_letters, v_letters[2:]) with ordinality as letters (letter, following, n),
      unnest(array[
        case when strpos('的了是在我你他她它们們这這那有和就不也都吗嗎呢吧啊么麼什个個很私何', letter) = 0
          and (letter ~ '[\u3400-\u9fff\U00020000-\U0003ffff]' or n = 1 and (letter >= '가' or following is null))
          then letter end,
        letter || following]) as gram
    where gram is not null);
end $$;
