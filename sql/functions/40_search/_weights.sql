-- Every number that tunes ranking. Words count for less when meaning counts too.
-- docs/search.md explains each. To try others: set anchor.weights = '{"session": 0}'.
create or replace function anchor._weights(with_meaning boolean) returns anchor._weights
language sql stable parallel safe as $$
  select jsonb_populate_record(null::anchor._weights, '{
    "words": 1.9, "complete": 0.8, "phrase": 0.7, "question": 1.2, "earlier": 0.8, "reply": 0.7, "session": 2.9,
    "speaker": 2.5, "date": 4.8, "role": 3.0, "personal": 0.5, "memory": 3.0, "recency": 0.1, "meaning": 0, "nearby": 0,
    "kin": 0.6, "name": 0.1, "filler": 0.2, "chatter": 1, "related": 0.28, "gate": 1,
    "postings": 3000, "probes": 12000, "candidates": 58, "leads": 0.5
  }' || case when with_meaning then '{
    "words": 1.5, "phrase": 0.55, "question": 1.05, "earlier": 0.7, "reply": 0.55, "session": 2.0, "role": 2.5,
    "meaning": 0.35, "nearby": 0.5
  }'::jsonb else '{}' end || coalesce(nullif(current_setting('anchor.weights', true), ''), '{}')::jsonb)
$$;
