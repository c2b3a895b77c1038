create or replace function anchor.graph_get(
  entity text default null, hops integer default 2, "limit" integer default 100, out nodes jsonb, out edges jsonb
)
language plpgsql stable set search_path = '' set jit = off set enable_nestloop = off as $$
declare
  v_self text := anchor._self(anchor._caller() @> '{"owner": true}', anchor._caller() ->> 'sender');
  v_start text := case when lower(entity) = 'me' then v_self else lower(btrim(entity)) end;
begin
  if (hops between 1 and 3 and "limit" between 1 and 1000) is not true then
    perform anchor._refuse('invalid_input', 'hops or limit is out of range', 'Use 1 to 3 hops and up to 1,000 edges.');
  end if;
  with recursive stated as materialized (
    select e.source, e.relation, e.target, e.source_name, e.target_name, v.id, v.at, v.audience, v.from_owner, v.speaker, v.sender, v.last_line
    from anchor.edges as e join anchor._visible as v on v.id = e.entry_id and v.corpus = 'memory'
    where e.workspace_id = anchor._scope()
  ),
  -- Names that are aliases of each other become one node, known by the first of them. Others cannot merge the owner's.
  same as materialized (
    select s.source as node, least(s.source, min(s.target)) as id, min(s.source_name) as name
    from stated as s where s.relation = 'alias' and (s.audience = 'owner' or not anchor._reads_all())
    group by s.source
  ),
  merged as materialized (
    select s.*, coalesce(a.id, s.source) as head, coalesce(b.id, s.target) as tail
    from stated as s left join same as a on a.node = s.source left join same as b on b.node = s.target
  ),
  near (node, distance) as (
    select coalesce((select a.id from same as a where a.node = v_start), v_start) collate "C", 1
    union
    select m.other, n.distance + 1
    from near as n join (select head, tail from merged union all select tail, head from merged) as m (node, other) on m.node = n.node
    where n.distance < hops
  ),
  reached as (select n.node, min(n.distance) as distance from near as n group by n.node),
  shown as materialized (
    select m.*
    from merged as m left join reached as a on a.node = m.head left join reached as b on b.node = m.tail
    where entity is null or a.node is not null or b.node is not null
    order by least(a.distance, b.distance), m.at desc, m.id
    limit "limit"
  ),
  named as (
    select n.id, mode() within group (order by n.name) filter (where n.name not like '@%') as name
    from (select head, source_name from shown union all select tail, target_name from shown) as n (id, name)
    group by n.id
  ),
  known as (select a.id, array_agg(a.name) filter (where a.name not like '@%') as names from same as a group by a.id)
  select (
    select coalesce(jsonb_agg(jsonb_build_object(
      'id', n.id, 'name', coalesce(n.name, k.names[1], substr(n.id, 2)), 'self', n.id = v_self,
      'aliases', coalesce(array_remove(k.names, coalesce(n.name, k.names[1])), '{}')
    ) order by n.id), '[]')
    from named as n left join known as k on k.id = n.id
  ), (
    select coalesce(jsonb_agg(jsonb_build_object(
      'source', s.head, 'relation', s.relation, 'target', s.tail, 'memory_id', s.id,
      'citation', anchor._citation(anchor._memory_path(s.id), 1, s.last_line),
      'said_by', anchor._said_by(s.audience, s.from_owner, null, s.speaker, s.sender)
    )), '[]')
    from shown as s where s.head <> s.tail
  ) into nodes, edges;
end
$$;

comment on function anchor.graph_get is
'The entities and edges within some hops of an entity ("me" is the caller), nearest first, or with none the newest.
Each edge cites the memory that it rests on.';
