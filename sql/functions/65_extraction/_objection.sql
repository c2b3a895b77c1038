-- Why a proposal cannot be believed, or null.
create or replace function anchor._objection(p anchor._proposal, message anchor.entries) returns text
language sql stable as $$
  select case
    when message.id is null or message.forgotten_at is not null then 'no such message'
    when message.role is distinct from 'user' then 'not the user''s words'
    when (length(p.key) between 1 and 150 and length(p.content) <= 1000 and p.content ~ '\S' and length(p.quote) > 3
      and p.key !~* '^\s*wiki/'
      and p.type in ('fact', 'preference', 'identity', 'goal', 'task', 'decision', 'episode')) is not true then 'malformed'
    when strpos(message.content, p.quote) = 0 then 'quote not in the message'
    when p.content = p.quote then null
    -- A rewording must keep to the quote, and bring in no name or number.
    when not anchor._terms(p.content) && anchor._terms(p.quote)
      or not anchor._names(p.content) <@ anchor._terms(concat_ws(' ', message.content, message.speaker, 'user'))
      then 'not borne out by the quote'
  end
$$;
