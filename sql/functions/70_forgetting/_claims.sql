-- The sentences of the nth of some texts as sets of search terms, without the words that only frame a fact.
create or replace function anchor._claims(texts text[])
returns table (n integer, sentence text, terms text[], gist uuid)
language sql stable as $$
  with batch as materialized (
    select array_agg(t.n::integer) as owners, array_agg(s.sentence) as sentences, array_agg(t.language) as languages,
      -- The capital that opens a sentence marks no name.
      array_agg(case when bare collate "C" ~ '^[A-Z][^A-Z]' then lower(left(bare, 1) collate "C") || substr(bare, 2) else bare end) as plain
    from (select u.text, u.n, anchor._language(u.text) as language from unnest(texts) with ordinality as u (text, n) offset 0) as t,
      regexp_split_to_table(t.text collate "C", '[.!?;](\s+|$)|[\n。！？]') as s (sentence),
      regexp_replace(s.sentence collate "default", anchor._request_words() || '|\m(bitte|dass|por favor|пожалуйста)\M|^请', '', 'gi') as bare
  ),
  analysed as materialized (
    select s.n::bigint as place, array(
      select distinct term collate "C" from string_to_table(s.terms, ' ') as term
      where term <> all ('{user,owner,pleas,rememb,forget,forgot,forgotten,note,delet,eras,remov,ok,okay}')
      order by 1
    ) as terms
    from batch as b, anchor._term_sequences(b.plain, b.languages) as s
  )
  select s.n, s.sentence, a.terms, anchor._digest(array_to_string(a.terms, ' '))
  from (select s.* from batch as b, unnest(b.owners, b.sentences) with ordinality as s (n, sentence, place)) as s
  full join analysed as a using (place)  -- never planned as a nested loop
  where coalesce(cardinality(a.terms), 0) > 0
$$;
