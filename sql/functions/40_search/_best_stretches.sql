-- The stretches of 64 messages that cover most of a query, and dwell on it. Grouping long lists by stretch costs
-- far less than scoring each passage, and answers lie where the subject was talked about.
create or replace function anchor._best_stretches(
  q anchor._query, f anchor._filters, w anchor._weights, terms_read integer, blocks integer, most integer
) returns bigint[]
language plpgsql stable as $$
declare
  -- In bits of coverage, of which the best stretch has about 45.
  v_date integer := 45 * w.date / (w.words + w.role / 2 + w.session);
  v_speaker integer := 45 * w.speaker / (w.words + w.role / 2 + w.session);
  v_speakers integer[] := q.speaker_hashes;
  v_days int4multirange := q.days;
begin
  return array(
    select p.address >> 16
    from anchor._postings(q, f, '{sessions}', 1, terms_read, blocks) as p
    group by 1
    order by (
      bit_count(bit_or(p.bits)::bit(64)) + least(count(*), 8)
      + case when bool_or((p.traits >> 8) & 127 = any (v_speakers)) then v_speaker else 0 end
      + case when max(p.traits) >> 15 <@ v_days then v_date else 0 end
    ) << 32 | max(p.traits) >> 15 desc, 1 desc
    limit most);
end
$$;
