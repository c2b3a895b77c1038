-- The memories that fit into MEMORY.md, most important first. The owner's holds only the owner's own.
create or replace function anchor._snapshot_lines(max_chars integer) returns table (id uuid, line text, whole boolean)
language plpgsql stable as $$
declare
  v_room integer := max_chars - 120;  -- the heading and the closing note
  v_memory record;
begin
  for v_memory in
    select m.id, m.title, m.canonical_key, m.content, m.audience, m.from_owner, m.speaker, m.sender
    from anchor._snapshot_memories as m
    order by m.importance desc, m.updated_at desc, m.document_id
  loop
    id := v_memory.id;
    line := concat(v_memory.title || ': ', '(' || v_memory.canonical_key || ') ', left(v_memory.content, 1001));
    whole := length(line) <= least(1000, max_chars / 2);
    if not whole then
      line := left(line, least(1000, max_chars / 2) - 100) || '… (the rest: ' || anchor._memory_path(id) || ')';
    end if;
    -- Only the owner's words may span lines in a system prompt.
    line := '- ' || anchor._attributed(
      case when v_memory.from_owner then replace(line, E'\n', E'\n  ') else anchor._quoted(line) end,
      v_memory.audience, v_memory.from_owner, v_memory.speaker, v_memory.sender
    );
    v_room := v_room - length(line) - 1;
    exit when v_room < 0;
    return next;
  end loop;
end
$$;
