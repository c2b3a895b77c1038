-- A hash of a text that survives reformatting: case, emphasis, spacing and punctuation do not count.
create or replace function anchor._wording(content text) returns uuid
language sql stable parallel safe as $$
  select anchor._digest('=' || btrim(regexp_replace(lower(content) collate "C", '[\s*_`~.,;:!"()。]+', ' ', 'g')))
$$;
