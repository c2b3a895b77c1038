-- The passages of some entries. A title, key and tags count as part of each passage.
create or replace function anchor._analyse(entries anchor.entries[]) returns setof anchor.passages
language sql stable as $$
  with parts as materialized (
    select row_number() over () as n, e.workspace_id, e.user_id, e.at, e.document_id, e.position, e.corpus,
      e.role, e.speaker,
      case when e.shared then '*' else e.audience end as audience, right(e.content, 200) as ending,
      b.passage, b.start, b.length, anchor._language(b.body) as language,
      concat_ws(' ', b.body, e.title, e.canonical_key, nullif(array_to_string(e.tags, ' '), ''),
        -- "I moved to Oslo" must answer "where do I live?", as the text that it replaced did.
        case e.canonical_key when 'home' then 'live' when 'employer' then 'work' end) as body
    from unnest(entries) as e, lateral (
      select 1, 1, length(e.content), e.content where octet_length(e.content) <= 800
      union all
      select * from anchor._passage_bounds(e.content) where octet_length(e.content) > 800
    ) as b (passage, start, length, body)
  ),
  speakers as (
    select jsonb_object_agg(s.speaker, array_to_string(anchor._name_terms(s.speaker), ' @')) as terms
    from (select distinct p.speaker from parts as p where p.speaker is not null) as s
  )
  select p.workspace_id, p.user_id, p.at, p.document_id, p.position, p.passage, p.start, p.length,
    anchor._traits(p.role, p.body, p.ending, split_part(p.names, ' ', 1), p.at)
      | anchor._strength(1, cardinality(string_to_array(p.terms, ' '))),
    p.corpus, p.audience,
    concat(' ', p.terms || ' ', '@' || p.names || ' ', '#', split_part(p.language::text, '_', 1), ' ',
      case when p.passage > 1 then '+ ' end)
  from (
    select p.*, nullif((select terms from speakers) ->> p.speaker, '') as names,
      coalesce(s.terms, nullif(anchor._stop_words(p.body), '')) as terms
    from parts as p
    -- A full join, because that is never planned as a nested loop.
    full join (
      select s.n::bigint, s.terms
      from (select array_agg(p.body) as bodies, array_agg(p.language) as languages from parts as p) as batch,
        anchor._term_sequences(batch.bodies, batch.languages) as s
    ) as s using (n)
    offset 0
  ) as p
$$;
