-- Where some terms stand in a sentence: what comes before the first, and the last word with those on either side of it.
create or replace function anchor._around(
  sentence text, terms text[], language regdictionary, out opening text, out before text, out word text, out next text
)
language sql stable as $$
  select array_to_string(chunks[:place.first - 1], ' '), array_to_string(chunks[:place.last - 1], ' '), chunks[place.last], chunks[place.last + 1]
  from anchor._chunks(translate(sentence, '’', '''')) as chunks, lateral (
    select min(c.n)::integer as first, max(c.n)::integer as last
    from unnest(chunks) with ordinality as c (chunk, n), unnest(anchor._words(c.chunk)) as word
    where anchor._stem(word, language) = any (terms)
  ) as place
$$;
