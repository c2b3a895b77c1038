-- A memory as a line of MEMORY.md, cut to a length. Keys with a colon are machine-made, and tell the model nothing.
create or replace function anchor._snapshot_line(m anchor._own_memories, longest integer, out line text, out whole boolean)
language plpgsql stable as $$
begin
  line := concat(
    m.title || ': ',
    case when strpos(m.canonical_key, ':') = 0 and m.canonical_key is distinct from m.in_lane then '(' || m.canonical_key || ') ' end,
    left(m.content, longest + 1)
  );
  whole := length(line) <= longest;
  if not whole then
    line := left(line, greatest(longest - 70, 0)) || '… (the rest: ' || m.path || ')';
  end if;
  -- Only the owner's words may span lines in a system prompt.
  line := '- ' || anchor._attributed(
    case when m.from_owner then replace(line, E'\n', E'\n  ') else anchor._quoted(line) end,
    m.audience, m.from_owner, m.speaker, m.sender
  );
end
$$;
