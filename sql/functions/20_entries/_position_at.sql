-- The last entry that starts at or before a line. No entry's position is past its first line.
create or replace function anchor._position_at(document_id integer, line integer) returns integer
language sql stable as $$
  select coalesce((
    select e.position
    from anchor.entries as e
    where e.workspace_id = anchor._scope() and e.document_id = _position_at.document_id
      and e.position <= line and e.first_line <= line
    order by e.position desc
    limit 1
  ), 1)
$$;
