create type anchor.hit as (
  score double precision, snippet text, citation text, corpus text, at timestamptz, path text,
  start_line integer, end_line integer, id uuid, message_id text, role text, speaker text, signals jsonb
);
comment on type anchor.hit is 'A search result. With explain, signals holds each signal''s share of the score.';

-- What a search is limited to. Null allows all.
create type anchor._filters as (
  corpora text[], since timestamptz, until timestamptz, kinds text[], tag text, speaker text, documents integer[],
  live_document integer, live_since timestamptz, history boolean, as_of timestamptz
);

-- See anchor._weights().
create type anchor._weights as (
  words float8, complete float8, phrase float8, question float8, earlier float8, reply float8, session float8,
  speaker float8, date float8, role float8, personal float8, memory float8, recency float8,
  meaning float8, nearby float8, kin float8, name float8, filler float8, chatter float8, related float8, gate float8,
  postings float8, probes float8, candidates float8, leads float8
);

-- A question, analysed. The arrays from terms to in_notes are parallel, weightiest term first.
create type anchor._query as (
  workspace_id uuid,
  audiences text[],      -- null when the caller reads all
  passages integer,      -- how many the caller can search
  terms text[],
  weights float8[],
  words integer[],       -- which word of the question the term stands for, from 1
  bits bigint[],         -- a run of bits for its word, as long as the word is weighty: bit_count adds up weights
  in_talk integer[],     -- the length of its list in sessions
  in_notes integer[],    -- and in the other corpora
  bit_weight float8,
  mass float8,           -- the weight of all words, known to the index or not
  least_top float8,      -- word scores are relative to the best, or to this if it is more
  subjects integer,      -- words that are not filler, chatter or a speaker's name
  knows_a_name boolean,  -- one of them has a capital and is in the index
  phrases text[],
  speakers text[],
  speaker_stems text[],
  speaker_hashes integer[],
  asks_assistant boolean,
  dates tstzmultirange,
  dates_and_after tstzmultirange,
  days int4multirange    -- the same, as postings hold it
);

-- A passage put forward for scoring. Its own score covers the first terms_read terms of the query.
create type anchor._seed as (address bigint, own float8, session float8, terms_read integer, meaning float8, cosine float8);
