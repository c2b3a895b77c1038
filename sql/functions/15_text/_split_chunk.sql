-- The words of a piece of text between two spaces, of any shape and in any script.
create or replace function anchor._split_chunk(chunk text) returns text[]
language plpgsql immutable strict parallel safe as $$
declare
  v_text text collate "C" := chunk;
  v_match text[];
  v_words text[] := '{}';
begin
  if octet_length(v_text) > length(v_text) then
    v_text := anchor._fold_letters(v_text);
  end if;
  if strpos(v_text, '''') > 0 then
    v_text := regexp_replace(v_text, '[a-z]+n''t\M|''(s|m|d|re|ve|ll)\M|\m(qu|[cdjlmnst])''', ' ', 'gi');
  end if;
  if v_text ~ '[0-9],[0-9]{3}' then
    v_text := regexp_replace(v_text, '(?<=[0-9]),(?=[0-9]{3}(?![0-9]))', '', 'g');
  end if;
  if octet_length(v_text) = length(v_text) then
    for v_match in
      select regexp_matches(v_text, '[A-Za-z]+(?:\+\+|#)(?![A-Za-z])|[A-Za-z0-9]+(?:[-_./:@]+[A-Za-z0-9]+)*', 'g')
    loop
      v_words := v_words || anchor._split_identifier(v_match[1]);
    end loop;
    return v_words;
  end if;
  -- Runs of ASCII, of an unspaced script or of other letters, and single emoji. The rest is punctuation.
  for v_match in
    select regexp_matches(v_text, '([!-~]+)'
      '|([\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]+)'
      '|([\u00f8-\u02af\u0370-\u0587\u05d0-\u05f2\u0620-\u0669\u066e-\u06d3\u06d5-\u0963\u0966-\u0dff\u0f40-\u0fbc'
      '\u10a0-\u135f\u1380-\u177f\u1800-\u1fff\u2c00-\u2dff\ua000-\uabff]+'
      '|[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff])', 'g')
  loop
    v_words := v_words || coalesce(
      anchor._split_chunk(v_match[1]), anchor._split_unspaced(v_match[2]), array[v_match[3]]);
  end loop;
  return v_words;
end $$;
