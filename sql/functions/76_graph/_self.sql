-- The node that "I" stands for.
create or replace function anchor._self(is_owner boolean, sender text) returns text
language sql immutable parallel safe as $$
  select '@' || case when is_owner then 'owner' else lower(coalesce(sender, '')) end
$$;
