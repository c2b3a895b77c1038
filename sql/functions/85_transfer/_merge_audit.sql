-- Adds the audit rows that are not here yet, without any text that has been purged here.
create or replace function anchor._merge_audit(rows jsonb) returns void
language sql volatile as $$
  insert into anchor.audit (entry_id, at, action, actor, database_role, before, after)
  select n.entry_id, n.at, n.action, n.actor, n.database_role,
    case when purged then anchor._redacted(n.before) else n.before end, case when purged then anchor._redacted(n.after) else n.after end
  from jsonb_populate_recordset(null::anchor.audit, rows) as n, anchor._entry(n.entry_id) as e, lateral (
    select e.id is not null and e.content is null
      or n.at <= (select max(f.at) from anchor.forgettings as f where f.workspace_id = anchor._workspace() and f.purged and f.everything)
      or exists (
        select from unnest(array[n.before, n.after]) as image, anchor._entry((image ->> 'derived_from')::uuid) as said
        where said.content is null and said.forgetting is not null or (
          select bool_and(twin.content is null) from anchor.entries as twin
          where twin.workspace_id = n.workspace_id and twin.fingerprint = anchor._fingerprint(image ->> 'content')
        )
      )
    offset 0
  ) as text (purged)
  where (
    select true from anchor.audit as a
    where a.workspace_id = n.workspace_id and a.entry_id = n.entry_id and a.at = n.at and a.action = n.action
      and anchor._redacted(a.after) is not distinct from anchor._redacted(n.after)
    limit 1
  ) is null
  order by n.id
$$;
