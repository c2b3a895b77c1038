-- Adds secondary context to a search's hits: the question is asked again of what is said about the entities that it
-- leads to. Those hits, and the memories that lead there, stand just below the best direct one.
-- To do without: set anchor.graph = off.
create or replace function anchor._with_graph(
  hits anchor.hit[], query text, f anchor._filters, w anchor._weights, most integer, embedding jsonb
) returns setof anchor.hit
language plpgsql stable as $$
declare
  v_names text[];
  v_via integer[];
  v_leads uuid[];
begin
  if f.as_of is null and current_setting('anchor.graph', true) is distinct from 'off'
    and exists (select from anchor.edges as e where e.workspace_id = anchor._workspace())
  then
    select array_agg(distinct l.name), array_agg(distinct document) into v_names, v_via
    from anchor._follow(query) as l, unnest(l.via) as document;
  end if;
  if v_names is null then
    return query select * from unnest(hits);
    return;
  end if;

  v_leads := array(
    select unnest(array[e.id, e.derived_from]) from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.document_id = any (v_via)
  );
  -- "Mira Lund" is mostly called Mira, but "Dr. Lund" is not called Dr.
  v_names := array(select coalesce(substring(name from '^(?!North|South|East|West)(\w{4,}) \S+$'), name) from unnest(v_names) as name);
  f.documents := array(
    select named.document
    from (
      select unnest(v_via)
      union
      select (unnest(l.addresses) >> 32)::integer
      from unnest(v_names) as name, unnest(anchor._terms('of ' || name)) as term,
        anchor._list(anchor._workspace(), term, f.corpora, case when not anchor._reads_all() then anchor._audiences() || '{*}' end, 1) as l
    ) as named (document)
    where f.documents is null or named.document = any (f.documents)
  );
  return query
  with found as materialized (
    select h.*, coalesce(h.id = any (v_leads), false) as leads
    from anchor._rank(
      anchor._parse_query(rtrim(query, ' .?!') || ' of ' || array_to_string(v_names, ' '), f.corpora, w), f, w, 16, embedding, false
    ) as h
    where h.id = any (v_leads) or exists (
      select from unnest(v_names) as name where lower(h.snippet) ~ ('(?<!\w)' || regexp_replace(lower(name), '\W', '.', 'g') || '(?!\w)')
    )
  ),
  added as (
    select jsonb_populate_record(null::anchor.hit, to_jsonb(h) || jsonb_build_object(
      'score', s.score, 'signals', case when hits[1].signals is not null then jsonb_build_object('graph', s.score) end
    )) as hit
    from (select o.*, row_number() over (partition by o.leads order by o.score desc, o.at desc) as place from found as o) as h,
      round((coalesce(hits[1].score, 0.5) * 0.95 ^ h.place)::numeric, 4) as s (score)
    where h.place <= most / case when h.leads then 3 else 2 end
  ),
  merged as (
    select distinct on ((a.hit).id) a.hit, a.place, bool_or(a.place is null) over (partition by (a.hit).id) as is_added
    from (select hits[n], n from generate_subscripts(hits, 1) as n union all select d.hit, null from added as d) as a (hit, place)
    order by (a.hit).id, (a.hit).score desc
  )
  -- Many equally good direct hits must not push them out.
  select (kept.hit).*
  from (select m.* from merged as m order by m.place is distinct from 1, m.is_added desc, (m.hit).score desc, m.place limit most) as kept
  order by (kept.hit).score desc, kept.place, (kept.hit).at desc;
end
$$;
