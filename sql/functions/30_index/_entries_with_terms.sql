-- Every entry of the workspace that has at least so many of the terms, whoever may read it. Nothing is pruned.
create or replace function anchor._entries_with_terms(
  terms text[], at_least integer, corpora text[] default '{memory,sessions,daily,wiki}'
)
returns table (document_id integer, "position" integer)
language plpgsql stable rows 20
set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off set work_mem = '64MB' as $$
declare
  v_workspace uuid := anchor._scope();
begin
  return query
  select (found.entry >> 22)::integer, (found.entry & 4194303)::integer
  from (
    select distinct asked.term, unnest(l.addresses) >> 10 as entry
    from unnest(terms) as asked (term),
      lateral (select * from anchor._list(v_workspace, asked.term, corpora, null, null) offset 0) as l
  ) as found
  group by found.entry
  having count(*) >= at_least;
end
$$;
