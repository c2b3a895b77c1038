-- The term for a word that is not plain Latin letters. An overlong one is shortened to fit an index key.
create or replace function anchor._stem_other(word text) returns text
language plpgsql immutable parallel safe as $$
begin
  return case
    when octet_length(word) > 80 then lower(left(word, 16)) || left(md5(lower(word)), 16)
    when word < 'α' or word >= 'ก' then lower(word)
    when word < 'а' then (ts_lexize('pg_catalog.greek_stem', word))[1]
    when word ~ '[ђјљњћџ]' then (ts_lexize('pg_catalog.serbian_stem', word))[1]
    when word < 'ա' then (ts_lexize('pg_catalog.russian_stem', word))[1]
    when word < 'א' then (ts_lexize('pg_catalog.armenian_stem', word))[1]
    when word ~ '^[\u0620-\u06ff]' then (ts_lexize('pg_catalog.arabic_stem', word))[1]
    when word ~ '^[\u0900-\u097f]' then (ts_lexize('pg_catalog.hindi_stem', word))[1]
    when word ~ '^[\u0b80-\u0bff]' then (ts_lexize('pg_catalog.tamil_stem', word))[1]
    else word
  end;
end
$$;
