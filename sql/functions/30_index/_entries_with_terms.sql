-- Every entry of the workspace that has at least so many of the terms, whoever may read it. Nothing is pruned.
create or replace function anchor._entries_with_terms(
  terms text[], at_least integer, corpora text[] default '{memory,sessions,daily,wiki}'
)
returns table (document_id integer, "position" integer)
language plpgsql stable rows 20
set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off set work_mem = '64MB' as $$
declare
  v_workspace uuid := anchor._scope();
  v_terms text[] := array(
    select asked.term from (select distinct unnest(terms)) as asked (term)
    order by (select sum(l.passages) from anchor._open_lists as l where l.workspace_id = v_workspace and l.term = asked.term) nulls first
  );
  -- Whatever has enough of the terms has one of this many. The longer lists are only probed.
  v_rarest integer := cardinality(v_terms) - at_least + 1;
begin
  return query
  with listed as not materialized (
    select asked.n, unnest(l.addresses) >> 10 as entry
    from unnest(v_terms) with ordinality as asked (term, n),
      lateral (select * from anchor._list(v_workspace, asked.term, corpora, null, null) offset 0) as l
  ),
  rare as materialized (select * from listed where n <= v_rarest)
  select (found.entry >> 22)::integer, (found.entry & 4194303)::integer
  from (
    select * from rare
    union
    select * from listed as l where l.n > v_rarest and exists (select from rare) and (l.entry in (select r.entry from rare as r)) is true
  ) as found
  group by found.entry
  having count(*) >= at_least;
end
$$;
