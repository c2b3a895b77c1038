-- Each candidate's weighted signals. Word scores are relative to the best candidate's.
create or replace function anchor._signals(
  q anchor._query, f anchor._filters, w anchor._weights, seeds anchor._seed[], leads anchor._seed[], nearest jsonb, most integer
) returns table (
  address bigint, start integer, length integer, at timestamptz, own float8, strength float8,
  words float8, phrase float8, neighbours float8, session float8, speaker float8, date float8, role float8,
  personal float8, opening float8, memory float8, recency float8, meaning float8
)
language sql stable as $$
  with candidates as materialized (
    select c.*, c.address >> 10 as entry, c.corpus = 'sessions' as is_talk,
      case when c.at <@ q.dates then 1 when c.at <@ q.dates_and_after then 0.6::float8 else 0 end as date
    from anchor._candidates(q, f, seeds, leads, nearest, most) as c
  ),
  scale as materialized (
    -- Beside a date, a stray word must not pass for a full match.
    select greatest(max(own), case when q.dates is not null then least(q.mass * 2, anchor._idf(1, q.passages) / 2) end, 1e-9) as top,
      max(own) / nullif(q.mass, 0) as coverage, greatest(max(session), max(own) / 1.3, 1e-9) as top_session,
      max(at) as newest, min(meaning) as least_meaning, max(meaning) as top_meaning, max(date) as top_date
    from candidates
  ),
  around as (
    select c.*, max(c.session) over stretch as stretch_words, max(c.meaning) over stretch as stretch_meaning
    from (
      select c.*,
        case when lag(c.entry) over talk = c.entry - 1 and lag(c.traits) over talk & 128 > 0 then lag(c.own) over talk else 0 end as question,
        case c.entry - 2 when lag(c.entry) over talk then lag(c.own) over talk when lag(c.entry, 2) over talk then lag(c.own, 2) over talk else 0 end as earlier,
        case when lead(c.entry) over talk = c.entry + 1 then lead(c.own) over talk else 0 end as reply
      from candidates as c
      window talk as (order by c.entry)
    ) as c
    window stretch as (partition by c.entry >> 6)
  ),
  scaled as (
    select c.*, s.*, c.own / s.top as match,
      case when c.is_talk then (w.question * c.question + w.earlier * c.earlier + w.reply * c.reply) / s.top else 0 end as neighbours,
      coalesce(c.meaning - s.least_meaning, 0) as nearness
    from around as c, scale as s
    offset 0
  )
  select c.address, c.start, c.length, c.at, c.own,
    least(1, greatest(sqrt(c.coverage), c.top_date * 0.6, c.top_meaning / 6, 0.05)),
    w.words * c.match,
    w.phrase * least(c.phrases, 2),
    c.neighbours,
    w.session * case when c.is_talk then greatest(c.stretch_words, c.own / 1.3) / c.top_session else sqrt(c.match) end
      * case when q.dates is not null then least(1, c.top_session / c.top) else 1 end,
    case when c.is_named then w.speaker else 0 end,
    w.date * c.date,
    case when (c.traits & 32 = 0) = q.asks_assistant or not c.is_talk
      then w.role * sqrt(least(1, c.match + c.neighbours / 2.7 + c.nearness / 3 + c.date / 20)) else 0 end,
    case when c.traits & 64 > 0 or not c.is_talk then w.personal else 0 end,
    case when c.entry & 4194303 <= 2 or not c.is_talk then w.opening else 0 end,
    w.memory * c.match * case c.corpus when 'memory' then 1 when 'sessions' then 0 else 0.4::float8 end,
    w.recency / (1 + (date_part('epoch', c.newest) - date_part('epoch', c.at)) / 86400 / 90),
    w.meaning * c.nearness + w.meaning_nearby * case when c.is_talk then coalesce(c.stretch_meaning - c.least_meaning, 0) else c.nearness end
  from scaled as c
  where c.own > 0 or c.neighbours > 0 or c.date = 1 or c.meaning is not null
  offset 0
$$;
