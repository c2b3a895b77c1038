-- The lines of MEMORY.md. Each lane has a share of the budget. What they leave goes to the other memories, most
-- important first, and what did not fit into its lane competes there. A section's first line carries its heading.
create or replace function anchor._snapshot_lines(max_chars integer)
returns table (id uuid, lane text, line text, whole boolean)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_sort = off set jit = off as $$
declare
  v_room integer := max_chars - 120;  -- the title and the closing note
  v_budget integer;
  v_heading text;
  v_memory anchor._own_memories;
  v_shown uuid[] := '{}';
  v_made record;
begin
  for lane, v_heading, v_budget in
    select l.name, E'\n## ' || l.heading || E'\n', v_room * l.share from (values
      ('persona', 'Your persona', 0.2), ('profile', 'About the user', 0.2), ('core', 'Core', 0.3), ('working', 'Open goals and tasks', 0.15)
    ) as l (name, heading, share)
  loop
    for v_memory in select * from anchor._lane_memories(lane) loop
      v_made := anchor._snapshot_line(v_memory, case when lane in ('persona', 'profile') then v_budget - 30 else 1000 end);
      id := v_memory.id;
      line := v_heading || v_made.line;
      whole := v_made.whole;
      -- A persona is cut to its budget already, but for its indents.
      continue when length(line) >= case when lane in ('persona', 'profile') then v_room else least(v_budget, v_room) end;
      v_budget := v_budget - length(line) - 1;
      v_room := v_room - length(line) - 1;
      v_shown := v_shown || id;
      v_heading := '';
      return next;
    end loop;
  end loop;

  lane := null;
  v_heading := case when v_shown = '{}' then E'\n' else E'\n## Other memories\n' end;
  for v_memory in select * from anchor._top_memories() loop
    continue when v_memory.id = any (v_shown);
    v_made := anchor._snapshot_line(v_memory, least(1000, max_chars / 2));
    id := v_memory.id;
    line := v_heading || v_made.line;
    whole := v_made.whole;
    v_room := v_room - length(line) - 1;
    exit when v_room < 0;
    v_heading := '';
    return next;
  end loop;
end
$$;
