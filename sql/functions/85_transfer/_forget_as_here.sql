-- Applies this workspace's forgettings to arrivals that are older: by their reach, by the same text or claims under
-- another id, or through the head. Returns how many were withdrawn.
create or replace function anchor._forget_as_here(ids uuid[]) returns integer
language sql volatile as $$
  with arrived as materialized (
    select e.*, case when e.corpus = 'sessions' then e.at else e.updated_at end as written
    from unnest(ids) as wanted (id), anchor._entry(wanted.id) as e
    where exists (select from anchor.forgettings as f where f.workspace_id = anchor._workspace())
  ),
  memories as materialized (
    select array_agg(a.id) as ids, array_agg(a.content) as texts from arrived as a where a.type is not null and a.content is not null
  ),
  claims as materialized (
    select m.ids[c.n] as id, array_agg(c.gist) as gists from memories as m, anchor._claims(m.texts) as c group by 1
  ),
  due as (
    select f.id as act, a.id from anchor.forgettings as f
    join arrived as a on a.written <= f.at and (f.everything or f.sender = a.sender or a.document_id = anchor._document_at(f.path))
    where f.workspace_id = anchor._workspace() and (f.everything or f.sender is not null or f.path is not null)
    union
    select twin.forgetting, a.id from arrived as a, lateral (
      select e.forgetting from anchor.entries as e
      where e.workspace_id = a.workspace_id and e.fingerprint = a.fingerprint and e.audience = a.audience
        and (e.forgotten_at >= a.written or a.source is not null)  -- a file's text is older than its import
      offset 0
    ) as twin
    union
    select f.id, c.id from claims as c
    join anchor.forgettings as f on f.workspace_id = anchor._workspace() and f.gists @> c.gists
    cross join anchor._entry(c.id) as e
    where e.updated_at <= f.at and e.audience = (anchor._entry(f.memory_id)).audience
    union
    select (anchor._entry(a.head_id)).forgetting, a.id from arrived as a where a.head_id is not null
  )
  select coalesce(sum(cardinality(anchor._withdraw(f, d.ids))), 0)::integer
  from (select d.act, array_agg(d.id) as ids from due as d group by d.act) as d
  join anchor.forgettings as f on f.workspace_id = anchor._workspace() and f.id = d.act
$$;
