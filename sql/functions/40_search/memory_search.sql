create or replace function anchor.memory_search(
  query text, corpus text default 'memory', max_results integer default 10, min_score double precision default 0,
  since timestamptz default null, until timestamptz default null, type text default null, tag text default null,
  speaker text default null, session text default null, explain boolean default false, embedding jsonb default null,
  include_history boolean default false, as_of timestamptz default null
) returns setof anchor.hit
-- The settings pin plans that need no statistics and are made once a connection.
language plpgsql stable
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set work_mem = '64MB'
set enable_seqscan = off set enable_bitmapscan = off set enable_memoize = off as $$
#variable_conflict use_variable
declare
  v_weights anchor._weights := anchor._weights(embedding is not null);
  v_filters anchor._filters;
begin
  v_filters.corpora := case
    when corpus = 'memory' then '{memory,daily}'
    when corpus = 'all' then '{memory,daily,wiki,sessions}'
    when corpus in ('sessions', 'daily', 'wiki') then array[corpus]
  end;
  if v_filters.corpora is null then
    perform anchor._refuse('invalid_input', format('%L is not a corpus', corpus),
      'Use memory, sessions, daily, wiki or all.');
  elsif (query ~ '\S') is not true then
    perform anchor._refuse('invalid_input', 'the query is empty', 'Give words to search for.');
  elsif length(query) > 10000 then
    perform anchor._refuse('too_large', format('the query has %s characters; the limit is 10000', length(query)),
      'Shorten it.');
  elsif (max_results between 1 and 100) is not true then
    perform anchor._refuse('invalid_input', format('max_results is %s', max_results), 'Use 1 to 100.');
  elsif min_score not between 0 and 1 then
    perform anchor._refuse('invalid_input', format('min_score is %s', min_score), 'Use 0 to 1.');
  end if;
  if corpus in ('memory', 'all') and (include_history or as_of is not null) then
    v_filters.corpora := v_filters.corpora || '{history}';
  end if;
  if type is not null or tag is not null then
    v_filters.corpora := array_remove(v_filters.corpora, 'sessions');  -- Messages have neither.
  end if;
  v_filters.history := include_history;
  v_filters.as_of := as_of;
  v_filters.since := since;
  v_filters.until := least(until, as_of + interval '1 microsecond');
  v_filters.kinds := case when type is not null then array[type] end;
  v_filters.tag := tag;
  v_filters.speaker := speaker;
  if session is not null then
    v_filters.documents := array(
      select d.document_id from anchor.documents as d
      where d.workspace_id = anchor._scope() and session in (d.session, d.session_key, d.path));
  elsif speaker is not null then
    v_filters.documents := anchor._speaker_documents(speaker, v_filters.corpora);
  end if;
  return query
  select * from anchor._with_graph(array(select anchor._rank(
    anchor._parse_query(query, v_filters.corpora, v_weights), v_filters, v_weights, max_results, embedding, explain
  )), query, v_filters, v_weights, max_results, embedding) as h
  where h.score >= coalesce(min_score, 0);
end
$$;

comment on function anchor.memory_search is
'Finds what answers a question, best first. Any word may match, in any language, and dates in the question count.
corpus is memory (with the daily notes), sessions, daily, wiki or all. Scores run from 0 to 1. since and until
(exclusive), type, tag, speaker and session narrow the search; explain gives each signal''s share of the score.
include_history adds superseded and expired memories; as_of gives what held at a time.
  select score, snippet, citation from anchor.memory_search(''what do I drive?'');';
