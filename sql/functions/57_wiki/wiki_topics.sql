create or replace function anchor.wiki_topics()
returns table (topic text, title text, description text, shared boolean, articles integer)
language sql stable set search_path = '' as $$
  select array_to_string(t.steps, '/'), coalesce(max(v.title) filter (where t.is_own), t.steps[cardinality(t.steps)]),
    max(nullif(v.content, v.title)) filter (where t.is_own), bool_or(t.is_own and v.shared), count(*) filter (where v.corpus = 'wiki')::integer
  from anchor._visible as v, string_to_array(substring(v.canonical_key from '^wiki/(.*)/'), '/') as p (steps),
    lateral (
      select p.steps[:depth] as steps, v.corpus = 'topic' and depth = cardinality(p.steps) as is_own
      from generate_series(1, cardinality(p.steps)) as depth
    ) as t
  where v.canonical_key is not null and v.corpus in ('wiki', 'topic')
  group by t.steps
  order by t.steps
$$;

comment on function anchor.wiki_topics is
'The topic tree, parents first, with the number of articles in and under each. Others than the owner see a topic only
if it is shared or holds an article that they can read.';
