create or replace function anchor._redacted(image jsonb) returns jsonb
language sql immutable parallel safe as $$
  select image - '{title,content,canonical_key,tags,entities,dates,speaker,source}'::text[]
$$;
