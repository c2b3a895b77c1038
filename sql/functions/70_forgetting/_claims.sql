-- The statements of the nth of some texts as search terms, without the words that only frame a fact. Each is stemmed in
-- its text's language, or once for each of the given ones. sequence has the terms in order; terms and gist do not.
create or replace function anchor._claims(texts text[], languages regdictionary[] default null)
returns table (n integer, sentence text, language regdictionary, sequence text[], terms text[], gist uuid)
language sql stable as $$
  with batch as materialized (
    select array_agg(t.n::integer) as owners, array_agg(s.sentence) as sentences, array_agg(stemmer) as stemmers, array_agg(s.plain) as plain
    from (
      select u.text, u.n, coalesce(languages, array[anchor._language(left(u.text, 2000))]) as stemmers
      from unnest(texts) with ordinality as u (text, n) offset 0
    ) as t, lateral (
      -- The capital that opens a sentence marks no name.
      select sentence, case when bare collate "C" ~ '^[A-Z][^A-Z]' then lower(left(bare, 1) collate "C") || substr(bare, 2) else bare end
      from regexp_split_to_table(t.text collate "C",
          '(?<!\m(?:Dr|Mrs?|Ms|St))[.!;](\s+|$)|(?<=\?)\s+|[\n。！？]|,? but |(, and| while| whereas) (?=(I|my|we) )') as whole,
        -- Comparing two takes the product of their lengths.
        generate_series(1, greatest(length(whole) - 200, 1), 800) as start, substr(whole, start, 1000) as sentence,
        regexp_replace(sentence collate "default", anchor._request_words() || '|\m(bitte|dass|por favor|пожалуйста)\M|^请', '', 'gi') as bare
    ) as s (sentence, plain), unnest(t.stemmers) as stemmer
  ),
  analysed as materialized (
    select s.n::bigint as place, sequence, anchor._term_set(sequence) as terms
    from batch as b, anchor._term_sequences(b.plain, b.stemmers) as s, lateral (
      select array_agg(term) from string_to_table(s.terms, ' ') as term
      where term <> all ('{user,owner,pleas,rememb,forget,forgot,forgotten,note,delet,eras,remov,ok,okay}')
    ) as kept (sequence)
  )
  select s.n, s.sentence, s.language, a.sequence, a.terms, anchor._digest(a.terms::text)
  from (select s.* from batch as b, unnest(b.owners, b.sentences, b.stemmers) with ordinality as s (n, sentence, language, place)) as s
  full join analysed as a using (place)  -- never planned as a nested loop
  where coalesce(cardinality(a.sequence), 0) > 0
$$;
