-- The relation that a lower-case word or phrase stands for, in a statement or a question. Any other stands for itself.
create or replace function anchor._relation(phrase text) returns text
language sql immutable parallel safe as $$
  select coalesce('{
    "mum": "mother", "mom": "mother", "dad": "father", "sis": "sister", "sisters": "sister", "brothers": "brother",
    "grandma": "grandmother", "grandpa": "grandfather", "coworker": "colleague", "manager": "boss", "reports to": "boss",
    "report to": "boss", "spouse": "married to", "live": "lives in", "lives": "lives in", "live in": "lives in",
    "moved to": "lives in", "town": "lives in", "city": "lives in", "work": "works at", "works": "works at",
    "work at": "works at", "work for": "works at", "works for": "works at", "employer": "works at", "company": "works at",
    "office": "works at", "school": "studies at", "study at": "studies at", "car": "drives", "drive": "drives",
    "own": "owns", "also known as": "alias", "known as": "alias", "goes by": "alias", "go by": "alias", "nickname": "alias",
    "name": "alias", "short for": "alias"
  }'::jsonb ->> phrase, phrase)
$$;
