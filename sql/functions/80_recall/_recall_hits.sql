-- The hits worth injecting for a prompt, best first, without this session's messages from live_since on.
create or replace function anchor._recall_hits(
  query text, most integer, types text[], live_path text, live_since timestamptz
) returns setof anchor.hit
language sql stable as $$
  select h.*
  from anchor.memory_search(query, 'all', 100) as h
  join anchor._visible as v on v.id = h.id
  where not (h.path = live_path and v.at >= live_since)
    and (types is null or v.corpus = any (types) or v.type = any (types))
  order by h.score desc, h.id
  limit most
$$;
