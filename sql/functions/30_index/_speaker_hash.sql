create or replace function anchor._speaker_hash(term text) returns integer
language sql immutable parallel safe as $$
  select 1 + (hashtext(term collate "C") & 65535) % 127
$$;
