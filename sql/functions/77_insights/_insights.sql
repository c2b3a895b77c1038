-- The findings that are not settled, in words. An id is a hash of the sources and their texts, so it outlasts a rebuild.
create or replace function anchor._insights(among uuid[], kinds text[], most integer, wanted uuid default null)
returns setof anchor.insight
language sql stable as $$
  select i.id, i.kind,
    case i.kind
      when 'contradiction' then format('%s disagrees with the later %s.', anchor._quoted(a.content), anchor._quoted(b.content))
      when 'duplicate' then format('%s says the same as %s.', anchor._quoted(a.content), anchor._quoted(b.content))
      when 'stale' then format('Is %s still open? It was last mentioned on %s.', anchor._quoted(a.content), to_char(i.day, 'YYYY-MM-DD'))
      else format('%s is coming up, on %s.', anchor._quoted(a.content), to_char(i.day, 'FMDay YYYY-MM-DD'))
    end,
    case i.kind when 'stale' then 'End the task' when 'upcoming' then 'Add it to the working lane' else 'End the earlier memory' end,
    greatest(a.at, b.at),
    (
      select jsonb_agg(jsonb_build_object('id', s.id, 'citation', anchor._citation(s.path, 1, s.last_line), 'content', s.content))
      from (select a.* union all select b.* where b.id is not null) as s
    )
  from (
    select f.*, named.id
    from anchor._findings(among) as f, anchor._digest(concat(f.kind, f.older, f.newer, to_char(f.day, 'YYYYMMDD'), (
      select string_agg(e.fingerprint::text, '' order by e.id) from anchor.entries as e
      where e.workspace_id = (select anchor._scope()) and e.id = any (array[f.older, f.newer]) and f.newer is not null
    ))) as named (id)
    where f.kind = any (kinds) and named.id = coalesce(wanted, named.id)
      and named.id not in (select s.id from anchor.settled_insights as s where s.workspace_id = (select anchor._scope()))
    order by array_position(kinds, f.kind), f.day, named.id
    limit most
  ) as i
  cross join lateral (select v.id, v.path, v.last_line, v.content, v.at from anchor._visible as v where v.id = i.older offset 0) as a
  left join lateral (select v.id, v.path, v.last_line, v.content, v.at from anchor._visible as v where v.id = i.newer offset 0) as b on true
$$;
