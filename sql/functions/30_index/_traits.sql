-- What ranking needs to know of a passage without fetching it. From the lowest bit:
--   5  the strength of the term in the passage (anchor._strength)
--   1  not said by the assistant
--   1  in the first person
--   1  the message ends on or near a question
--   7  a hash of the speaker
--   16 the day
create or replace function anchor._traits(
  role text, body text, content text, speaker_term text, at timestamptz
) returns integer
language sql immutable parallel safe as $$
  select ((role is distinct from 'assistant')::integer << 5)
    | ((body collate "C" ~ '\m(I|[Mm]y|[Ww]e|[Oo]ur|i|[Ii]ch|[Mm]eine?|[Jj]e|[Mm]on|[Mm]i|[Яя])\M|[我私]')::integer << 6)
    | ((right(content, 200) collate "C" ~ '[?？؟]')::integer << 7)
    | (coalesce(anchor._speaker_hash(speaker_term), 0) << 8)
    | (anchor._day(at) << 15)
$$;
