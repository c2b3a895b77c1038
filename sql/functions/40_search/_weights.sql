-- Every number that tunes ranking. To try others: set anchor.weights = '{"session": 0}'.
create or replace function anchor._weights() returns anchor._weights
language sql stable parallel safe as $$
  select jsonb_populate_record(null::anchor._weights, '{
    "words": 1.9, "phrase": 0.7, "question": 1.2, "earlier": 0.8, "reply": 0.7, "session": 2.9, "speaker": 2.5,
    "date": 4.8, "role": 3.0, "personal": 0.6, "opening": 0.6, "memory": 3.0, "recency": 0.1,
    "meaning": 0.55, "meaning_nearby": 0.5,
    "kin": 0.6, "name": 0.1, "filler": 0.2, "postings": 3000, "probes": 12000, "candidates": 60
  }' || coalesce(nullif(current_setting('anchor.weights', true), ''), '{}')::jsonb)
$$;
