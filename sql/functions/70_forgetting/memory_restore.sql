create or replace function anchor.memory_restore(lookup text, out restored integer)
language plpgsql volatile set search_path = '' set plan_cache_mode = force_custom_plan set jit = off as $$
declare
  v_ids uuid[];
  v_acts uuid[];
begin
  perform anchor._lock_workspace(true);
  -- Only the owner in private can undo what another audience forgot.
  select array_agg(r.id), array_agg(distinct r.forgetting) into v_ids, v_acts
  from anchor._resolve(lookup) as r
  left join anchor.forgettings as f on f.workspace_id = r.workspace_id and f.id = r.forgetting
  where r.forgotten_at is not null and r.content is not null and anchor._audience() in ('owner', f.audience);
  if v_ids is null then
    perform anchor._refuse('not_found', format('nothing that you can restore is named %L', lookup),
      'Give an id or path that you forgot. What was purged cannot be restored.');
  end if;

  with back as (
    update anchor.entries as e set forgotten_at = null
    where e.workspace_id = anchor._workspace() and (e.id = any (v_ids) or e.forgetting = any (v_acts)) and e.content is not null
    returning e.id, e.head_id
  )
  select count(*) filter (where b.head_id is null or b.id = any (v_ids)), array_agg(b.id) into restored, v_ids from back as b;
  if exists (
    select from anchor.entries as e join anchor._articles as a on a.target = e.canonical_key and a.status = 'published' and a.id <> e.id
    where e.workspace_id = anchor._workspace() and e.id = any (v_ids) and e.corpus = 'wiki'
  ) then
    perform anchor._refuse('conflict', 'a newer article has taken its path', 'Forget the newer one first.');
  end if;
  delete from anchor.forgettings as f where f.workspace_id = anchor._workspace() and f.id = any (v_acts);
  -- What was hidden at the time of a later forgetting has yet to meet it.
  perform anchor._withdraw_arrivals(v_ids);
  -- Extraction passes by a message that is forgotten when it arrives.
  perform anchor._accept_all(anchor._extract(v_ids), 'rules');
exception when unique_violation then
  perform anchor._refuse('conflict', 'a newer memory has taken its canonical key', 'Forget the newer one first.');
end
$$;

comment on function anchor.memory_restore is
'Undoes a forgetting, given any id or path that it removed. All that went with it comes back. A purge cannot be undone.';
