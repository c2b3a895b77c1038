-- Terms that frame a question and say little of its subject.
create or replace function anchor._is_filler(term text) returns boolean
language sql immutable parallel safe as $$
  select '{
    "ago": 1, "also": 1, "anyth": 1, "could": 1, "discuss": 1, "ever": 1, "get": 1, "give": 1, "happen": 1, "kind": 1,
    "know": 1, "last": 1, "mani": 1, "mention": 1, "might": 1, "much": 1, "pleas": 1, "recal": 1, "rememb": 1,
    "remind": 1, "say": 1, "someth": 1, "talk": 1, "tell": 1, "today": 1, "type": 1, "us": 1, "would": 1, "yesterday": 1
  }'::jsonb ? term
$$;
