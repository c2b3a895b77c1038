create or replace function anchor.relink_workspace(previous text, out merged integer)
language plpgsql volatile set search_path = '' set plan_cache_mode = force_custom_plan as $$
declare
  v_name text := current_setting('anchor.workspace_name', true);
  v_interim uuid := anchor._scope();
  v_previous uuid;
  v_batches jsonb[];
  v_batch jsonb;
  v_state jsonb;
begin
  perform anchor._require_owner('relink a workspace');
  select w.workspace_id into v_previous from anchor.workspaces as w
  where w.user_id = anchor._user() and w.name = previous and anchor._key_reaches(anchor._key(), previous) and w.workspace_id <> v_interim;
  if v_previous is null then
    perform anchor._refuse('not_found', format('this user has no other workspace named %L', previous),
      'Give the folder''s old path exactly as it was; anchor.workspaces lists the names.');
  end if;

  -- What the agent learned between the move and now is carried over. Policies show one workspace at a time.
  perform anchor._lock_workspace(true);
  v_batches := array(
    select jsonb_build_array(r.name, jsonb_agg(r.data order by r.n))
    from anchor.export_rows() with ordinality as r (name, data, n)
    group by r.name, r.n / 1000
    order by min(r.n)
  );
  perform anchor.memory_forget(everything => true, purge => true);
  update anchor.workspaces as w set name = 'merged:' || w.workspace_id where w.workspace_id = v_interim;
  update anchor.workspaces as w set name = v_name where w.workspace_id = v_previous;

  perform set_config('anchor.workspace_id', v_previous::text, true);
  foreach v_batch in array v_batches loop
    v_state := anchor.import_rows(v_batch ->> 0, v_batch -> 1, v_state);
  end loop;
  merged := coalesce(v_state -> 'stored', '0');
end
$$;

comment on function anchor.relink_workspace is
'Gives the current workspace name to the memory that was kept under the name previous, as after moving a folder.
What was stored under the new name meanwhile is merged in. In psql, call use_scope again afterwards.';
