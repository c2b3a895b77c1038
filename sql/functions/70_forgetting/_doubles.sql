-- The memories that say what a forgotten one says: those derived from its traces that share a word with it, and copies
-- but for case and punctuation. Under two keys or two headings, the same words may be two facts.
create or replace function anchor._doubles(act anchor.forgettings, traces uuid[]) returns setof uuid
language sql stable as $$
  with claims as materialized (
    select c.terms from anchor._memory_claims(act.memory_id) as c
  )
  select e.id
  from unnest(traces) as trace (id),
    lateral (select v.* from anchor.evidence as v where v.workspace_id = act.workspace_id and v.message = trace.id offset 0) as v,
    lateral (
      select e.* from anchor.entries as e where e.workspace_id = v.workspace_id and e.id = v.memory_id
      union all
      select e.* from anchor.entries as e where e.workspace_id = v.workspace_id and e.head_id = v.memory_id
    ) as e
  where e.derived_from is not null and e.fingerprint = v.fingerprint
    and exists (select from claims as c where c.terms && v.terms)
  union
  select e.id
  from anchor.entries as m,
    lateral (select c.terms from claims as c where c.terms <@ anchor._terms(m.content) limit 1) as c,
    anchor._entries_with_terms(c.terms, cardinality(c.terms), '{memory}') as place,
    lateral (
      select e.* from anchor.entries as e
      where e.workspace_id = m.workspace_id and e.document_id = place.document_id and e.position = place.position
      offset 0
    ) as e
  where m.workspace_id = act.workspace_id and m.id = act.memory_id and e.audience = m.audience and e.at <= act.at
    and (e.from_owner and m.from_owner or e.sender = m.sender)
    and lower(btrim(e.content, E'*.! \n')) = lower(btrim(m.content, E'*.! \n'))
    and (e.canonical_key is null or m.canonical_key is null) and (e.title is null or m.title is null)
$$;
