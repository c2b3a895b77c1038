-- An entry and its earlier versions.
create or replace function anchor._chain(head anchor.entries, with_forgotten boolean default false) returns setof anchor.entries
language sql stable as $$
  select e.* from anchor.entries as e where e.workspace_id = head.workspace_id and e.id = head.id
  union all
  select e.* from anchor.entries as e
  where e.workspace_id = head.workspace_id and e.head_id = head.id and (with_forgotten or e.forgotten_at is null)
$$;
