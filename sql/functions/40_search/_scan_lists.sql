-- Scores passages from the first terms_read lists alone, within the given stretches (null for all), and gives
-- the best `most`, best first.
create or replace function anchor._scan_lists(
  q anchor._query, f anchor._filters, w anchor._weights, corpora text[], terms_read integer, blocks integer,
  stretches bigint[], most integer
) returns anchor._seed[]
language plpgsql stable as $$
declare
  v_speakers integer[] := q.speaker_hashes;
  v_days int4multirange := q.days;
  v_role integer := case when q.asks_assistant then 0 else 32 end;
  v_bit float8 := q.bit_weight;
begin
  return array(
    with hits as materialized (
      select h.address, h.own, h.traits, bit_count((bit_or(h.bits) over stretch)::bit(64)) * v_bit as session,
        lag(h.address >> 10) over stretch is distinct from h.address >> 10 as is_best_of_entry
      from (
        select p.address, sum(p.weight * (p.traits & 31)) / 16 as own, bit_or(p.bits) as bits, max(p.traits) as traits
        from anchor._postings(q, f, corpora, 1, terms_read, blocks) as p
        where stretches is null or p.address >> 16 in (select unnest(stretches))
        group by p.address) as h
      window stretch as (
        partition by h.address >> 16 order by h.address >> 10, h.own desc, h.address
        rows between unbounded preceding and unbounded following)
    )
    select (h.address, h.own, h.session, terms_read, null, null)::anchor._seed
    from (select max(own) as own, max(session) as session from hits) as top,
      lateral (select * from hits where is_best_of_entry and top.own > 0 offset 0) as h
    order by w.words * h.own / top.own + w.session * h.session / top.session
      + case when h.traits & 32 = v_role then w.role * sqrt(h.own / top.own) else 0 end
      -- A question stands in for its answer, which comes from someone else.
      + case when (h.traits >> 8) & 127 = any (v_speakers) then w.speaker
        when h.traits & 128 > 0 and v_speakers is not null then w.speaker * 0.7 else 0 end
      + case when h.traits >> 15 <@ v_days then w.date * 0.75 else 0 end
      + case when h.traits & 64 > 0 then w.personal else 0 end desc, h.traits >> 15 desc, h.address desc
    limit most);
end
$$;
