-- What a group or another sender said is always shown with who said it.
create or replace function anchor._attributed(
  value text, audience text, from_owner boolean, speaker text, sender text
) returns text
language sql immutable parallel safe as $$
  select case
    when anchor._unscoped(audience) = 'owner' then ''
    else '[' || anchor._said_by(audience, from_owner, null, speaker, sender) || '] '
  end || value
$$;
