create or replace function anchor.purge_preview(lookup text, out texts text[])
language sql stable set search_path = '' as $$
  with named as materialized (
    select array_agg(r.id) as ids from anchor._resolve(lookup) as r
  )
  select array(
    select r.content from named as n, anchor._readable as r
    where (r.id = any (n.ids) or r.head_id = any (n.ids)) and r.content is not null and anchor._audience() in ('owner', r.audience)
      and cardinality(n.ids) = 1 and r.type is not null
    limit 100
  )
$$;

comment on function anchor.purge_preview is
'The texts, earlier ones too, of the memory that a purge of lookup would erase. The adapter looks for them in its spool.';
