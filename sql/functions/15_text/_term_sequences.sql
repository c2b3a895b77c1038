-- Texts as the index sees them: their terms in order, with spaces between. A text without terms gives no row.
-- Each distinct chunk is analysed once a batch, which is most of the speed of an import.
create or replace function anchor._term_sequences(contents text[], languages regdictionary[])
returns table (n int, terms text)
language sql immutable parallel safe as $$
  with chunks as (
    select n, language, unnest(chunks) collate "C" as chunk, generate_series(1, cardinality(chunks)) as place
    from (
      select n, language, anchor._chunks(content) as chunks
      from unnest(contents, languages) with ordinality as texts (content, language, n)
      offset 0) as texts
  ), analysed as materialized (
    select array_agg(n << 32 | place) as places, array_to_string(array(
      select anchor._stem(word, language) from (select unnest(anchor._words(chunk))) as words (word)), ' ') as terms
    from chunks
    group by chunk, language
  )
  select (place >> 32)::int, string_agg(terms, ' ')
  from (select unnest(places) as place, terms from analysed where terms <> '' order by 1) as placed
  group by 1
$$;
