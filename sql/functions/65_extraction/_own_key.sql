-- Where several people speak to one audience, each has keys of their own.
create or replace function anchor._own_key(key text, message anchor.entries) returns text
language sql immutable parallel safe as $$
  select key || coalesce('@' || left(case
    when message.sender is null or message.sender = 'unknown:sender' then message.speaker
    when strpos(message.audience, 'group:') > 0 then message.sender
  end, 100), '')
$$;
