create or replace function anchor.lane_set(lookup text, inout lane text, out id uuid)
language plpgsql volatile set search_path = '' as $$
#variable_conflict use_variable
begin
  if (lane in ('core', 'working', 'none')) is not true then
    perform anchor._refuse('invalid_input', format('%L is not a lane', lane), 'Use core, working or none.');
  end if;
  select e.id into id from anchor.memory_edit(lookup, pinned => lane = 'core') as e;
  if not exists (select from anchor._own_memories as m where m.id = id and coalesce(m.in_lane, '') not in ('persona', 'profile')) then
    perform anchor._refuse('forbidden', 'a lane cannot take what someone else said, what has expired, the persona or the profile',
      'Store it in your own words.');
  end if;
  update anchor.entries as e
  set lane = nullif(lane, 'core'), confirmed_at = greatest(e.confirmed_at, case when lane = 'working' then anchor._now() end)
  where e.workspace_id = anchor._scope() and e.id = id;
end
$$;

comment on function anchor.lane_set is
'Moves a memory to the core lane, which pins it, to the working lane for 14 days, or with none out of both.
  select * from anchor.lane_set(''car'', ''core'');';
