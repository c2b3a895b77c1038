-- The caller's own memories, most important first. One who cannot read the owner's private ones does not scan them.
create or replace function anchor._top_memories() returns setof anchor._own_memories
language sql stable as $$
  (
    select m.* from anchor._own_memories as m
    where 'owner' = any (anchor._audiences())
    order by m.importance desc, m.updated_at desc, m.document_id
  )
  union all
  (
    select m.* from anchor._own_memories as m
    where 'owner' <> all (anchor._audiences()) and (m.shared or m.audience <> 'owner')
    order by m.importance desc, m.updated_at desc, m.document_id
  )
$$;
