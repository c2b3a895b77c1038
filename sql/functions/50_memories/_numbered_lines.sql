-- The visible lines of a memory or document, from a line on. Each entry takes at least one line.
create or replace function anchor._numbered_lines(document_id integer, from_line integer, most_entries integer)
returns table (number integer, line text)
language plpgsql stable as $$
declare
  v_entry record;
begin
  for v_entry in
    select v.* from anchor._visible as v
    where v.document_id = _numbered_lines.document_id
      and v.position >= anchor._position_at(_numbered_lines.document_id, from_line) and v.last_line >= from_line
    order by v.position
    limit most_entries
  loop
    return query
    -- Lines that a hand edit added share the entry's last number.
    select least(v_entry.first_line + l.n::integer - 1, v_entry.last_line),
      case
        when v_entry.first_line + l.n - 1 <> greatest(from_line, v_entry.first_line) then l.line
        when v_entry.corpus = 'sessions' then format(
          '[%s %s] %s', to_char(v_entry.at at time zone anchor._time_zone(), 'YYYY-MM-DD HH24:MI'),
          anchor._said_by(v_entry.audience, v_entry.from_owner, v_entry.role, v_entry.speaker, v_entry.sender), l.line
        )
        else anchor._attributed(l.line, v_entry.audience, v_entry.from_owner, v_entry.speaker, v_entry.sender)
      end
    from unnest(anchor._lines(anchor._body(v_entry.title, v_entry.content))) with ordinality as l (line, n)
    where v_entry.first_line + l.n - 1 >= from_line;
  end loop;
end
$$;
