create or replace function anchor._audience_of(caller jsonb) returns text
language sql immutable parallel safe as $$
  select coalesce(
    'group:' || (caller ->> 'group'),
    case when caller -> 'owner' = 'true' then 'owner' end,
    'sender:' || (caller ->> 'sender'),
    'nobody'
  )
$$;
