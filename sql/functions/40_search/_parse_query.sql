create or replace function anchor._parse_query(query text, corpora text[], w anchor._weights, out q anchor._query)
language plpgsql stable as $$
declare
  v_language regdictionary := anchor._language(query);
  v_all text[] := anchor._query_words(query);
  v_words text[];
  v_stems text[];
  v_languages regdictionary[];
begin
  q.workspace_id := anchor._scope();
  q.audiences := case when not anchor._reads_all() then anchor._audiences() || '{*}' end;
  select sum(m.passages),
    array_remove(array_agg(('pg_catalog.' || substr(m.term, 2) || '_stem')::regdictionary), v_language)
  into q.passages, v_languages
  from (
    select l.term, sum(l.passages) as passages
    from anchor._open_lists as l
    where l.workspace_id = q.workspace_id and l.term >= '#' and l.term < '$'
      and l.corpus = any (corpora) and (q.audiences is null or l.audience = any (q.audiences))
    group by l.term) as m;
  if q.passages is null then
    return;
  end if;

  select array_agg(s.word), array_agg(s.stem) into v_words, v_stems
  from (select word, anchor._stem(word, v_language) as stem from unnest(v_all) as word offset 0) as s
  where s.stem is not null;
  if v_words is null then
    v_words := string_to_array(anchor._stop_words(query), ' ');
    v_stems := v_words;
  elsif cardinality(v_words) > 300 then
    v_words := v_words[:150] || v_words[cardinality(v_words) - 149:];
    v_stems := v_stems[:150] || v_stems[cardinality(v_stems) - 149:];
  end if;
  q := anchor._weigh_terms(q, v_words, v_stems, v_languages, corpora, w);
  q.phrases := array(
    select distinct ' ' || p.stem || ' ' || p.following || ' '
    from unnest(v_stems, v_stems[2:]) as p (stem, following)
    where q.terms @> array[p.stem, p.following] and not coalesce(q.speaker_stems && array[p.stem, p.following], false)
    limit 30);
  q.asks_assistant := lower(query collate "C") ~ ('\m(you (had |have |once )?(said|told|gave|wrote|suggested|recommended|mentioned|'
    'proposed|provided|listed|explained|advised)|did you (say|tell|give|write|suggest|recommend|mention|propose|provide|list|advise)|'
    'your (advice|answer|suggestion|recommendation))');
  select * into q.dates, q.dates_and_after, q.days from anchor._query_dates(query);
  -- Beside a date, a stray word must not pass for a full match.
  q.least_top := anchor._idf(1, q.passages + 1)
    * case when q.dates is null then 1e-9 when q.subjects = 0 then 2 else 0.5 end;
end
$$;
