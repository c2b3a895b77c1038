-- Fills in a query's terms and weights from its words and their stems.
create or replace function anchor._weigh_terms(
  inout q anchor._query, asked text[], stems text[], languages regdictionary[], corpora text[], w anchor._weights
)
language plpgsql stable as $$
begin
  with words as (
    select a.n, a.word, a.stem, anchor._is_filler(a.stem) as is_filler, anchor._is_chatter(a.stem) as is_chatter
    from unnest(asked, stems) with ordinality as a (word, stem, n)
    where a.n = array_position(stems, a.stem)
  ),
  found as materialized (
    select a.n, l.term, l.corpus, l.passages
    from words as a, anchor._word_lists(q.workspace_id, a.word, a.stem, languages, corpora, q.audiences) as l
  ),
  lists as materialized (
    select f.n, f.term, f.term = stems[f.n] as is_exact, sum(f.passages) as passages,
      coalesce(sum(f.passages) filter (where f.corpus = 'sessions'), 0) as in_talk
    from (
      select * from found
      union all
      select a.n, l.* from words as a, anchor._near_terms(q.workspace_id, a.stem, corpora, q.audiences) as l
      where length(a.word) >= 6 and length(a.stem) between 5 and 30 and a.stem collate "C" !~ '[ -@_]'
        and not a.is_filler
        and cardinality(stems) <= 12 and a.n not in (select n from found)
    ) as f
    group by f.n, f.term
  ),
  weighed as materialized (
    select (row_number() over heaviest)::integer as word, a.*, sum(a.known) over heaviest as reach,
      sum(a.known) over () as whole
    from (
      select a.*, a.share * anchor._idf(a.passages, q.passages) as known
      from (
        select a.n, a.stem, s.passages, s.speaker, a.word collate "C" ~ '^[A-Z]' as is_name,
          s.speaker is null and not a.is_filler and not a.is_chatter as is_subject,
          case when s.speaker is not null then w.name when a.is_filler then w.filler when a.is_chatter then w.chatter
            else 1 end as share
        from words as a, lateral (
          select coalesce(sum(l.passages) filter (where l.is_exact), sum(l.passages)) as passages,
            min(substr(l.term, 2)) filter (where l.term ^@ '@') as speaker
          from lists as l where l.n = a.n) as s) as a
      offset 0) as a
    window heaviest as (order by a.known desc nulls last, a.n)
  ),
  chosen as (
    select distinct on (l.term) l.term, a.word, l.passages, l.in_talk,
      ((1::bigint << greatest(
        round(a.reach / a.whole * 62) - round((a.reach - a.known) / a.whole * 62), 1)::integer) - 1)
        << round((a.reach - a.known) / a.whole * 62)::integer as bits,
      a.share * case when l.is_exact or l.term ^@ '@' then 1 else w.kin end
        * anchor._idf(greatest(l.passages, a.passages), q.passages) as weight
    from weighed as a, lateral (
      select * from lists as l
      -- A speaker's own messages are candidates only when nothing else is asked.
      where l.n = a.n and (not l.term ^@ '@' or (select max(share) <= w.filler from weighed))
      order by l.is_exact desc, l.passages desc, l.term
      limit 5) as l
    where a.word <= 60
    order by l.term, l.is_exact desc, a.word
  )
  select t.*, a.*
  into q.terms, q.weights, q.words, q.bits, q.in_talk, q.in_notes,
    q.bit_weight, q.mass, q.subjects, q.knows_a_name, q.speakers, q.speaker_stems, q.speaker_hashes
  from (
    select array_agg(term), array_agg(weight), array_agg(word), array_agg(bits), array_agg(in_talk),
      array_agg(passages - in_talk)
    from (select * from chosen order by weight desc, term) as c
  ) as t, (
    -- A word that the index lacks weighs as much as the rarest that it has.
    select max(whole) / 62,
      max(whole) + coalesce(sum(share) filter (where known is null), 0) * max(known / nullif(share, 0)),
      count(*) filter (where is_subject), bool_or(is_subject and is_name and known is not null),
      array_agg(speaker) filter (where speaker is not null), array_agg(stem) filter (where speaker is not null),
      array_agg(anchor._speaker_hash(speaker)) filter (where speaker is not null)
    from weighed
  ) as a;
end
$$;
