create or replace function anchor.memory_history(lookup text)
returns table (version integer, content text, valid_from timestamptz, valid_until timestamptz)
language sql stable set search_path = '' as $$
  with entry as (
    select r.* from anchor._resolve(memory_history.lookup) as r where r.forgotten_at is null limit 1
  )
  select e.version, e.content, e.updated_at, null::timestamptz from entry as e
  union all
  -- Sharing a memory does not share what it used to say.
  select v.version, v.content, v.valid_from, v.valid_until
  from entry as e
  join anchor.versions as v on v.workspace_id = e.workspace_id and v.entry_id = e.id
  where anchor._audience() in ('owner', e.audience)
  order by 1 desc
$$;

comment on function anchor.memory_history is 'Every version of a memory, newest first.';
