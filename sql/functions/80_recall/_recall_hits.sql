-- The hits worth injecting for a prompt, best first, without this session's messages from live_since on.
-- The gate: a prompt about the user, someone known or a date needs only some match. Any other, such as a
-- general question or a task, must be mostly covered by one passage, and small talk recalls nothing.
create or replace function anchor._recall_hits(
  query text, most integer, types text[], live_path text, live_since timestamptz, embedding jsonb default null
) returns setof anchor.hit
language plpgsql stable
set work_mem = '64MB' set enable_seqscan = off set enable_bitmapscan = off set enable_memoize = off as $$
declare
  v_text text collate "C" := lower(translate(query, '’', '''') collate "C");
  v_weights anchor._weights := anchor._weights(embedding is not null);
  v_filters anchor._filters;
  v_query anchor._query;
  v_asks_past boolean := v_text ~ ('\m(what|where|when|which|who|why|how (many|much|long|often))\M[^.?!]*\m(do|did|have|had|was|were|am) (i|we)\M'
    '|\m(did|have|had) (i|we)\M|\mremember\M.*\?|\m(our|last|previous|earlier) (conversation|chat|session)');
  v_needed float8;
  v_hit anchor.hit;
  v_best float8;
begin
  v_filters.corpora := array(
    select corpus from unnest('{memory,daily,wiki,sessions}'::text[]) as corpus
    where types is null or corpus = any (types) or corpus = 'memory' and not types <@ '{daily,wiki,sessions}');
  v_filters.kinds := types;
  v_filters.live_since := live_since;
  v_filters.live_document := (
    select d.document_id from anchor.documents as d where d.workspace_id = anchor._scope() and d.path = live_path);
  return query select * from anchor._with_graph('{}', query, v_filters, v_weights, least(most, 10), embedding);
  v_weights.chatter := 0.4;
  v_query := anchor._parse_query(query, v_filters.corpora, v_weights);

  v_needed := v_weights.gate * case
    when v_asks_past or v_query.asks_assistant then 0.25
    when v_query.speakers is not null and (v_query.subjects > 0 or v_text ~ '\?') then 0.25
    when v_query.subjects = 0 then 2
    when v_query.knows_a_name then 0.45
    when v_text ~ '\m(my|our|mine|meine?[mnr]?|mon|mes|mis?|meu|minha|mi[oa]|mijn)\M|мо[йяеи]|我|私' then 0.55
    else 0.8
  end * greatest(0.7, sqrt(4.0 / greatest(v_query.subjects, 4)));  -- no passage covers much of a long prompt
  if v_needed > 1 or v_query.passages is null then
    return;
  end if;
  for v_hit in select * from anchor._rank(v_query, v_filters, v_weights, most, embedding, false) loop
    v_best := coalesce(v_best, v_hit.score);
    exit when v_best < v_needed or v_hit.score < v_best * 0.2 * v_weights.gate;
    return next v_hit;
  end loop;
end
$$;
