-- Each candidate's weighted signals. Word scores are relative to the best candidate's; strength says how good
-- that one is. A candidate that does not match is there for its neighbours' sake.
create or replace function anchor._signals(q anchor._query, f anchor._filters, w anchor._weights, seeds anchor._seed[])
returns table (
  address bigint, start integer, length integer, at timestamptz, matches boolean, strength float8,
  words float8, complete float8, phrase float8, neighbours float8, session float8, speaker float8, date float8,
  role float8, personal float8, memory float8, recency float8, meaning float8, nearby float8
)
language sql stable as $$
  with candidates as materialized (
    select c.*, c.address >> 10 as entry, c.corpus = 'sessions' as is_talk,
      c.own * 16 / (c.traits & 31) >= q.bit_weight * 62 * 0.9 and q.subjects > 1 as is_complete,
      case when c.at <@ q.dates then 1 when c.at <@ q.dates_and_after then 0.6::float8 else 0 end as date
    from anchor._candidates(q, f, seeds) as c
  ),
  scale as materialized (
    select greatest(max(own), q.least_top) as top, greatest(max(session), max(own) / 1.3, q.least_top) as top_session,
      least(1, greatest(sqrt(max(own) / nullif(q.mass, 0)), max(date) * 0.6, max(cosine) * 1.4, 0.05)) as strength,
      -- The one passage with all the words must beat the luckiest of the rest, whose luck grows with their number.
      ln(1 + q.passages / 200.0::float8) / greatest(count(*) filter (where is_complete), 2) as completeness,
      date_part('epoch', max(at)) as newest
    from candidates
  ),
  around as (
    select c.*, max(c.session) over talk as stretch_words, max(c.meaning) over talk as meaning_nearby,
      case when lag(c.entry) over talk = c.entry - 1 and lag(c.traits) over talk & 128 > 0 then lag(c.own) over talk
        else 0 end as question,
      case c.entry - 2
        when lag(c.entry) over talk then lag(c.own) over talk
        when lag(c.entry, 2) over talk then lag(c.own, 2) over talk
        else 0
      end as earlier,
      case when lead(c.entry) over talk = c.entry + 1 then lead(c.own) over talk else 0 end as reply
    from candidates as c
    window talk as (order by c.entry range between 4 preceding and 4 following)
  ),
  scaled as (
    select c.address, c.start, c.length, c.at, c.corpus, c.is_talk, c.traits, c.phrases, c.is_named, c.date,
      s.strength, s.newest,
      c.own > 0 or c.date = 1 or coalesce(c.cosine >= w.related, false) as matches,
      c.own / s.top as match, case when c.is_complete then s.completeness else 0 end as complete,
      greatest(c.stretch_words, c.own / 1.3) / s.top_session as session,
      case when c.is_talk then (w.question * c.question + w.earlier * c.earlier + w.reply * c.reply) / s.top
        else 0 end as neighbours,
      -- What is not embedded yet is taken to mean what it says.
      greatest(coalesce(c.meaning, 3 * c.own / s.top), 0) as meaning,
      greatest(case when c.is_talk then c.meaning_nearby end, coalesce(c.meaning, 3 * c.own / s.top), 0) as nearby
    from around as c, scale as s
    offset 0
  )
  select c.address, c.start, c.length, c.at, c.matches, c.strength,
    w.words * c.match,
    w.complete * c.complete,
    w.phrase * least(c.phrases, 2),
    c.neighbours,
    w.session * case when c.is_talk then c.session else sqrt(c.match) end,
    case when c.is_named then w.speaker else 0 end,
    w.date * c.date,
    case when (c.traits & 32 = 0) = q.asks_assistant or not c.is_talk
      then w.role * sqrt(least(1, c.match + c.neighbours / 2.7 + c.meaning * sign(w.meaning) / 4 + c.date / 20))
        else 0 end,
    case when c.traits & 64 > 0 or not c.is_talk then w.personal else 0 end,
    case c.corpus when 'sessions' then 0 when 'memory' then w.memory else w.memory * 0.4 end
      * least(1, greatest(c.match, c.meaning * sign(w.meaning) / 4)),
    w.recency / (1 + (c.newest - date_part('epoch', c.at)) / 86400 / 90),
    w.meaning * c.meaning,
    w.nearby * c.nearby
  from scaled as c
  where c.matches or c.neighbours > 0
  offset 0
$$;
