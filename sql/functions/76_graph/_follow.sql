-- Walks from what a question names (an entity, or "my" and a relation) along aliases and the relations that it
-- mentions, each once: "my sister's boss" leads to Mira, then to Ann. Gives up to three ends, with the documents of the
-- memories that lead there. Others' words never steer the owner's walk.
create or replace function anchor._follow(query text) returns table (name text, via integer[])
language sql stable as $$
  with recursive phrases as materialized (
    select p.phrase, anchor._relation(p.phrase) as relation,
      (words[n - 1] in ('my', 'our') or words[n - 2] in ('my', 'our') and words[n - 1] <> 's') as is_mine
    from string_to_array(btrim(regexp_replace(lower(left(query, 800)) collate "C", '[][\s,.:;!?()"''’]+', ' ', 'g')), ' ') as words,
      generate_subscripts(words, 1) as n,
      unnest(array[words[n], words[n] || ' ' || words[n + 1], words[n] || ' ' || words[n + 1] || ' ' || words[n + 2]]) as p (phrase)
    where p.phrase !~ '^@'
  ),
  walk (node, name, path, via, next, unused) as (
    select s.node collate "C", null::text, array[s.node] collate "C", '{}'::integer[], coalesce(s.next, cued.relations) collate "C",
      cued.relations collate "C"
    from (select array_agg(distinct p.relation) filter (where p.relation <> 'alias') || '{alias}' from phrases as p) as cued (relations), (
      select distinct p.phrase, null::text[] from phrases as p
      union all
      select anchor._self(anchor._caller() @> '{"owner": true}', anchor._caller() ->> 'sender'), array_agg(p.relation)
      from phrases as p where p.is_mine having count(*) > 0
    ) as s (node, next)
    union all
    select e.target, e.target_name, w.path || e.target, w.via || e.document_id, left_over.relations, left_over.relations
    from walk as w, lateral (
      select e.target, e.target_name, e.relation, m.document_id
      from anchor.edges as e, lateral (select m.document_id from anchor._own_memories as m where m.id = e.entry_id offset 0) as m
      where e.workspace_id = (select anchor._scope()) and e.source = w.node and array_position(w.next, e.relation) > 0
        and e.target <> all (w.path) and (e.relation = 'alias' or e.target not like '@%')
      limit 4
    ) as e, lateral (select array_remove(w.unused, nullif(e.relation, 'alias'))) as left_over (relations)
    where cardinality(w.via) < 3
  )
  select w.name, w.via
  from walk as w
  where w.via <> '{}' and w.node not like '@%'
    and cardinality(w.unused) = (select min(cardinality(o.unused)) from walk as o)
  order by cardinality(w.via), w.via desc
  limit 3
$$;
