-- The entry here that an arrival is a copy or another version of. Those above the floor came with the same import.
create or replace function anchor._counterpart(n anchor.entries, floor integer) returns uuid
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
  v_id uuid;
begin
  select e.id into v_id from anchor.entries as e where e.workspace_id = n.workspace_id and e.id = n.id;
  if found or n.document_id is not null then
    return v_id;
  elsif n.head_id is not null then
    select e.id into v_id from anchor.entries as e
    where e.workspace_id = n.workspace_id and e.head_id = n.head_id and e.fingerprint = n.fingerprint and e.at = n.at;
  elsif n.forgotten_at is null and n.canonical_key is not null then
    select e.id into v_id from anchor.entries as e
    where e.workspace_id = n.workspace_id and e.canonical_key = n.canonical_key and e.forgotten_at is null
      and (e.audience = n.audience or e.corpus = 'wiki');
  elsif n.forgotten_at is null then
    select e.id into v_id from anchor.entries as e
    where e.workspace_id = n.workspace_id and e.fingerprint = n.fingerprint and e.forgotten_at is null and e.document_id + 0 < floor
      and (e.corpus, e.audience, e.title, e.expires_at) is not distinct from (n.corpus, n.audience, n.title, n.expires_at);
  end if;
  return v_id;
end
$$;
