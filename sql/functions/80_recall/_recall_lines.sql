-- What a turn may be told, each with its claim on the budget: the hits, the arc at a session's start, and insights about
-- the leading hits. Those two come after the third hit.
-- Left out: repeats, and the memories in a MEMORY.md of snapshot_chars.
create or replace function anchor._recall_lines(
  query text, most integer, types text[], live_path text, live_since timestamptz, snapshot_chars integer, embedding jsonb
) returns table (line text, place integer)
language plpgsql stable as $$
declare
  v_known uuid[];
  v_said text[] := '{}';
  v_memories uuid[] := '{}';
  v_count integer := 0;
  v_hit record;
begin
  for v_hit in
    select h.id, h.citation, h.arc, v.corpus, v.at, v.role, v.audience, v.from_owner, v.speaker, v.sender,
      -- The line says who it is from, outside the quotation.
      substr(h.snippet, length(anchor._attributed('', v.audience, v.from_owner, v.speaker, v.sender)) + 1) as snippet
    from (
      select r.id, r.citation, r.snippet, null as arc, r.score, r.ordinality
      from anchor._recall_hits(query, most, types, live_path, live_since, embedding) with ordinality as r
      union all
      (
        select a.id, anchor._citation(a.path, a.first_line, a.last_line),
          anchor._attributed(left(anchor._body(a.title, a.content), 200), a.audience, a.from_owner, a.speaker, a.sender),
          case when a.type = 'decision' then ', decided last session' else ', left open last session' end, null, a.ordinality
        from anchor._opening_arc(live_path, live_since) with ordinality as a
        where types is null or array['memory', a.type] && types
        limit 5
      )
    ) as h,
    lateral (select v.* from anchor._visible as v where v.id = h.id offset 0) as v
    order by h.score desc nulls last, h.ordinality
  loop
    if v_hit.corpus = 'memory' then
      v_memories := v_memories || array_remove(array[case when v_hit.arc is null and v_hit.id <> all (v_memories) then v_hit.id end], null);
      if snapshot_chars is not null and v_known is null then
        v_known := array(select s.id from anchor._snapshot_lines(snapshot_chars) as s where s.whole);
      end if;
    end if;
    continue when v_hit.snippet = any (v_said);
    v_said := v_said || v_hit.snippet;
    continue when v_hit.id = any (v_known);
    v_count := v_count + 1;
    place := case when v_hit.arc is null then v_count else 3 end;
    line := format(
      E'- %s, %s%s: %s [%s]\n', to_char(v_hit.at at time zone anchor._time_zone(), 'YYYY-MM-DD'),
      anchor._said_by(v_hit.audience, v_hit.from_owner, v_hit.role, v_hit.speaker, v_hit.sender), v_hit.arc,
      anchor._quoted(v_hit.snippet), btrim(anchor._quoted(v_hit.citation), '"')
    );
    return next;
  end loop;
  if v_memories <> '{}' then
    return query
    select format(E'- Insight %s: %s [%s]\n', i.id, i.text, concat_ws(', ', i.sources -> 0 ->> 'citation', i.sources -> 1 ->> 'citation')), 3
    from anchor._insights(v_memories[:5], '{contradiction,upcoming,stale}', 2) as i;
  end if;
end
$$;
