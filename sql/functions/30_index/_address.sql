-- A passage as one number: 31 bits of document, 22 of position, 10 of passage. So address >> 10 is the entry,
-- the next entry is 1024 further, and address >> 16 is a stretch of 64 entries.
create or replace function anchor._address(document_id integer, place integer, passage integer) returns bigint
language sql immutable parallel safe as $$
  select (document_id::bigint << 32) | (place::bigint << 10) | passage
$$;
