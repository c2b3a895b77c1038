-- Scores passages from the first terms_read lists alone, and gives the best `most`, best first.
-- full_matches is how many passages are level with the best in the words that they have.
create or replace function anchor._scan_lists(
  q anchor._query, f anchor._filters, w anchor._weights, corpora text[], terms_read integer, blocks integer, most integer,
  out seeds anchor._seed[], out matches integer, out full_matches integer
)
language plpgsql stable set enable_sort = off as $$
declare
  v_speakers integer[] := array(select anchor._speaker_hash(s) from unnest(q.speakers) as s);
  v_days int4multirange;
  v_role integer := case when q.asks_assistant then 0 else 32 end;
  v_first integer := case when f.since is not null then anchor._day(f.since) << 15 else 0 end;
  v_last integer := case when f.until is not null then anchor._day(f.until) << 15 | 32767 else 2147483647 end;
  v_unfiltered boolean := num_nonnulls(f.since, f.until, f.documents) = 0;
begin
  if q.dates is not null then
    v_days := (select range_agg(int4range(anchor._day(lower(d)), anchor._day(upper(d)) + 1)) from unnest(q.dates_and_after) as d);
  end if;
  with hits as materialized (
    select p.address, sum(p.weight * (p.traits & 31)) as own, bit_or(p.word) as words, max(p.traits) as traits
    from (
      select t.weight, t.word, unnest(l.addresses) as address, unnest(l.traits) as traits
      from (
        select t.term, t.weight / 16 as weight, 1::bigint << t.word as word
        from unnest(q.terms[:terms_read], q.weights[:terms_read], q.words[:terms_read]) as t (term, weight, word)
        offset 0
      ) as t, lateral (select * from anchor._list(q.workspace_id, t.term, corpora, q.audiences, blocks) offset 0) as l
    ) as p
    where v_unfiltered
      or p.traits between v_first and v_last and (f.documents is null or (p.address >> 32)::integer = any (f.documents))
    group by p.address
  ),
  summary as (
    select max(own) as top, count(*) as matches from hits
  ),
  best as materialized (
    select h.address, h.own, h.words
    from hits as h
    order by h.own * (select (w.words + w.session / 2) / top from summary)
      + case when h.traits & 32 = v_role then sqrt(h.own) * (select w.role / sqrt(top) from summary) else 0 end
      + case when (h.traits >> 8) & 127 = any (v_speakers) then w.speaker else 0 end
      + case when h.traits >> 15 <@ v_days then w.date * 0.75 else 0 end
      + (h.traits & 64) * (select w.personal / 64) desc, h.traits >> 15 desc, h.address desc
    limit most
  ),
  stretches as (
    select h.address >> 16 as stretch, bit_or(h.words) as words
    from hits as h
    where (h.address >> 16 in (select b.address >> 16 from best as b)) is true
    group by 1
  ),
  covered as (
    select jsonb_object_agg(s.stretch, (
      select sum(a.weight) from unnest(q.word_weights) with ordinality as a (weight, word) where (s.words >> a.word::integer) & 1 = 1
    )) as weights
    from stretches as s
  )
  select array_agg((b.address, b.own, ((select weights from covered) -> (b.address >> 16)::text)::float8, terms_read, false)::anchor._seed),
    (select s.matches from summary as s),
    count(*) filter (where b.words = (select words from best order by own desc limit 1))
  into seeds, matches, full_matches
  from best as b;
end
$$;
