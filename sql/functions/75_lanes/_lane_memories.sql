-- The 100 last confirmed of a lane, and as many pins, in the order in which they get its budget.
create or replace function anchor._lane_memories(lane text) returns setof anchor._own_memories
language sql stable as $$
  select m.*
  from unnest(case when lane = 'core' then '{pinned,core}' else array[lane] end) as part, lateral (
    select m.* from anchor._own_memories as m
    where m.in_lane = part and m.confirmed_at >= case when part = 'working' then anchor._fresh_since() else '-infinity' end
    order by m.confirmed_at desc, m.document_id desc
    limit 100
  ) as m
  order by m.pinned desc, m.importance desc, m.updated_at desc, m.document_id
$$;
