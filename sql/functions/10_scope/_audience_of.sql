-- What is written with scopes has an audience of its own, such as scope:shop,work/owner.
create or replace function anchor._audience_of(caller jsonb) returns text
language sql stable parallel safe as $$
  select coalesce(
    coalesce('scope:' || nullif(current_setting('anchor.scopes', true), '') || '/', '') || coalesce(
      'group:' || (caller ->> 'group'),
      case when caller -> 'owner' = 'true' then 'owner' end,
      'sender:' || (caller ->> 'sender')
    ),
    'nobody'
  )
$$;
