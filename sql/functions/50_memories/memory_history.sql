create or replace function anchor.memory_history(lookup text) returns setof anchor._records
language plpgsql stable set search_path = '' as $$
declare
  v_head uuid := (select coalesce(r.head_id, r.id) from anchor._resolve(lookup) as r where r.forgotten_at is null limit 1);
begin
  return query
  select v.* from anchor._records as v
  where v.id = any (v_head || array(select e.id from anchor.entries as e where e.workspace_id = anchor._scope() and e.head_id = v_head))
    and exists (select from anchor._records as head where head.id = v_head)
  order by v.id = v_head desc, v.valid_from desc, v.version desc;
end
$$;

comment on function anchor.memory_history is
'Every version of a memory, given any of them: the head first, then the earlier ones by when they were said.';
