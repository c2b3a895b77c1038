create or replace function anchor.memory_edit(
  lookup text, content text default null, type text default null, tags text[] default null, importance integer default null,
  pinned boolean default null, shared boolean default null, expires_at timestamptz default null, permanent boolean default false,
  out id uuid, out version integer, out action text
)
language plpgsql volatile set search_path = '' as $$
#variable_conflict use_variable
declare
  v_caller jsonb := anchor._caller();
  v_old anchor._readable;
  v_rewritten boolean;
begin
  perform anchor._begin_write();
  select r.* into v_old from anchor._resolve(lookup) as r where r.forgotten_at is null and r.corpus = 'memory';
  if not found then
    perform anchor._refuse('not_found', format('no memory is named %L', lookup), 'Give the id, path or key of its latest version.');
  elsif anchor._audience() not in ('owner', v_old.audience) or shared and not v_caller @> '{"owner": true}' then
    perform anchor._refuse('forbidden', 'only the owner can share a memory or change another''s', 'Ask the owner, in private.');
  elsif importance not between 0 and 100 then
    perform anchor._refuse('invalid_input', format('importance is %s', importance), 'Use 0 to 100.');
  end if;
  v_rewritten := coalesce(content <> v_old.content, false);

  -- As in memory_store, a new text is the caller's and is not shared unless it says so.
  update anchor.entries as e
  set content = coalesce(content, e.content), type = coalesce(type, e.type), tags = coalesce(tags, e.tags),
    importance = coalesce(importance, e.importance), pinned = coalesce(pinned, e.pinned),
    shared = coalesce(shared, e.shared and not v_rewritten),
    expires_at = coalesce(expires_at, case when permanent is not true then e.expires_at end),
    from_owner = case when v_rewritten then v_caller @> '{"owner": true}' else e.from_owner end,
    sender = case when v_rewritten then v_caller ->> 'sender' else e.sender end,
    speaker = case when v_rewritten then v_caller ->> 'name' else e.speaker end
  where e.workspace_id = v_old.workspace_id and e.id = v_old.id
  returning e.id, e.version, case
    when v_rewritten then 'supersede'
    when expires_at <= clock_timestamp() then 'expire'
    when (e.type, e.tags, e.importance, e.pinned, e.shared, e.expires_at)
      is distinct from (v_old.type, v_old.tags, v_old.importance, v_old.pinned, v_old.shared, v_old.expires_at) then 'update'
    else 'noop'
  end into id, version, action;
  if v_rewritten and v_caller ? 'session' then
    perform anchor._link_turn(id, anchor._fingerprint(content));
  end if;
end
$$;

comment on function anchor.memory_edit is
'Changes a memory. A new content is a new version; the rest changes in place. An expires_at that has passed ends it,
and permanent takes the expiry away. action is supersede, expire, update or noop.
  select * from anchor.memory_edit(''car'', pinned => true);';
