create or replace function anchor.lane_list(name text default null, max_chars integer default 8000)
returns table (lane text, id uuid, path text, content text, type text, importance smallint, at timestamptz, shown boolean)
language sql stable set search_path = '' as $$
  select l.name, m.id, m.path, m.content, m.type, m.importance, m.at,
    m.id in (select s.id from anchor._snapshot_lines(max_chars) as s)
  from unnest('{persona,profile,core,working}'::text[]) as l (name), anchor._lane_memories(l.name) as m
  where l.name = coalesce(lane_list.name, l.name)
$$;

comment on function anchor.lane_list is
'The memories in the lane of that name (persona, profile, core or working), or in all four. shown says whether one fits
into a MEMORY.md of max_chars.';
