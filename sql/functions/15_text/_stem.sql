-- The term for a word, or null for a stop word. A stop word with a capital may be a name (Will, IT, The Who)
-- and is kept, unless it is one that usually just opens a sentence.
create or replace function anchor._stem(word text, language regdictionary) returns text
language sql immutable parallel safe as $$
  select case
    when word collate "C" ~ '[^A-Za-z]' or octet_length(word) > 80 then anchor._stem_other(word collate "C")
    else coalesce(
      anchor._irregular_stem(lower(word collate "C")),
      (ts_lexize(language, lower(word collate "C")))[1],
      case when ascii(word) < 97 and word <> all (array[
        'I', 'A', 'An', 'The', 'It', 'That', 'This', 'These', 'There', 'Here', 'You', 'Your', 'We', 'They', 'He',
        'She', 'My', 'What', 'How', 'When', 'And', 'But', 'So', 'If', 'In', 'For', 'To', 'Do', 'Is', 'Just'])
      then lower(word collate "C") end)
  end
$$;
