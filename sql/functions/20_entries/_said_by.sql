-- Who an entry is from. A display name proves nothing, so anyone but the owner is also given by id.
create or replace function anchor._said_by(
  audience text, from_owner boolean, role text, speaker text, sender text
) returns text
language sql immutable parallel safe as $$
  select translate(anchor._one_line(
    coalesce(speaker, case when role = 'assistant' then role when from_owner then 'owner' else 'someone' end)
    || case
      when from_owner then ''
      when role = 'assistant' then coalesce(' (to ' || sender || ')', '')
      else ' (' || coalesce(sender || ', ', '') || 'not the owner)'
    end
    || case when starts_with(anchor._unscoped(audience), 'group:') then ' in ' || substr(anchor._unscoped(audience), 7) else '' end
  ), '<>[]"', '()()''')
$$;
