create or replace function anchor.memory_audit(lookup text)
returns table (at timestamptz, actor text, action text, changed text[])
language sql stable set search_path = '' as $$
  select a.at, a.actor, a.action, array(
    select field from jsonb_object_keys(a.before || a.after) as field
    where a.action = 'update' and field not in ('at', 'updated_at', 'version') and a.before -> field is distinct from a.after -> field
    order by field
  )
  from anchor.audit_trail as a
  where a.entry_id = (select coalesce(r.head_id, r.id) from anchor._resolve(lookup) as r limit 1)
  order by a.id desc
  limit 100
$$;

comment on function anchor.memory_audit is
'The last 100 changes to an entry, newest first, with the names of the fields that changed. Only for the owner in private.';
