-- The same message always gets the same id, so a replay meets the first copy or its tombstone.
-- The first half depends on the message id alone, which lets the primary key find it without its session.
create or replace function anchor._message_uuid(message_id text, document_half bytea) returns uuid
language sql stable parallel safe as $$
  select encode(substr(sha256(convert_to(message_id, 'UTF8')), 1, 8) || substr(document_half, 1, 8), 'hex')::uuid
$$;
