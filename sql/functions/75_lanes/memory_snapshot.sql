create or replace function anchor.memory_snapshot(
  max_chars integer default 8000, out text text, out shown integer, out omitted integer
)
language plpgsql stable set search_path = '' set enable_sort = off set jit = off as $$
declare
  v_most_counted constant integer := 1000;
begin
  if (max_chars between 500 and 1000000) is not true then
    perform anchor._refuse('invalid_input', format('a snapshot of %s characters is out of range', max_chars), 'Use 500 to 1,000,000.');
  end if;
  select count(*), E'# Memory\n' || string_agg(s.line, E'\n') || E'\n' into shown, text
  from anchor._snapshot_lines(max_chars) as s;

  select count(*) into omitted from (select from anchor._top_memories() offset shown limit v_most_counted) as rest;
  text := coalesce(text, '') || case when omitted > 0 then format(
    E'\n%s%s more memories are not shown (omitted to fit); memory_search finds them.\n',
    case when omitted = v_most_counted then 'At least ' end, omitted
  ) else '' end;
end
$$;

comment on function anchor.memory_snapshot is
'The caller''s MEMORY.md: the persona, the profile, the core and working lanes, then the most important and newest other
memories that fit into max_chars, with a closing note when some are left out. Those are counted up to 1,000.
The text changes only when the memories do, or at midnight when a goal or task decays.';
