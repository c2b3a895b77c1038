create or replace function anchor.memory_store(
  content text, canonical_key text default null, type text default null, tags text[] default null,
  importance integer default null, expires_at timestamptz default null, shared boolean default null,
  out id uuid, out path text, out created boolean, out version integer
)
language plpgsql volatile set search_path = '' set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_variable
declare
  v_workspace uuid := anchor._scope();
  v_audience text := anchor._audience();
  v_caller jsonb := anchor._caller();
  v_from_owner boolean := v_caller @> '{"owner": true}';
  v_key text := nullif(btrim(canonical_key), '');
  v_fingerprint uuid := anchor._fingerprint(content);
begin
  if content is null or importance not between 0 and 100 then
    perform anchor._refuse('invalid_input', 'the content is missing or the importance is out of range', 'Give a text, and 0 to 100.');
  elsif starts_with(v_key, 'wiki/') then
    perform anchor._refuse('invalid_input', 'keys that begin with wiki/ are the wiki''s', 'Use wiki_write, or another key.');
  elsif shared and not v_from_owner then
    perform anchor._refuse('forbidden', 'only the owner can share a memory', 'Store it without shared.');
  elsif v_key in ('persona', 'profile') and not v_from_owner then
    perform anchor._refuse('forbidden', format('only the owner can set the %s', v_key), 'Use another key.');
  end if;
  -- Always the key before the text, so that two stores cannot deadlock.
  perform anchor._begin_write(),
    pg_advisory_xact_lock(hashtextextended(v_workspace::text || v_audience || v_key, 2)),
    pg_advisory_xact_lock(hashtextextended(v_workspace::text || v_audience || v_fingerprint::text, 3));
  if v_caller ? 'late' then
    perform anchor._check_late(content, v_key);
  end if;

  if v_key is not null then
    select e.id into id from anchor.entries as e
    where e.workspace_id = v_workspace and e.canonical_key = v_key and e.audience = v_audience and e.forgotten_at is null;
  end if;
  if id is null then
    select e.id into id from anchor.entries as e
    where e.workspace_id = v_workspace and e.fingerprint = v_fingerprint and e.audience = v_audience
      and e.corpus || '' = 'memory'  -- keeps the planner off the index of all memories
      and e.forgotten_at is null and (v_key is null or e.canonical_key is null or e.derived_from is not null)
    order by e.document_id
    limit 1;
  end if;

  created := id is null;
  if created then
    insert into anchor.entries as e (
      content, canonical_key, type, tags, importance, expires_at, shared, audience, from_owner, sender, speaker, at
    ) values (
      content, v_key, type, coalesce(tags, '{}'), coalesce(importance, 50), expires_at, coalesce(shared, false),
      v_audience, v_from_owner, v_caller ->> 'sender', v_caller ->> 'name', anchor._now()
    )
    returning e.id, e.version into id, version;
  else
    -- A new text inherits neither the sharing, the expiry nor the author of the old one.
    update anchor.entries as e
    set content = case when v_key is null then e.content else content end,
      canonical_key = coalesce(v_key, e.canonical_key),
      type = coalesce(type, e.type),
      tags = coalesce(tags, e.tags),
      importance = coalesce(importance, greatest(e.importance, case when e.derived_from is not null then 50 end)),
      derived_from = null,
      confirmed_at = greatest(e.confirmed_at, anchor._now()),
      expires_at = coalesce(expires_at, case when e.fingerprint = v_fingerprint and e.expires_at > now() then e.expires_at end),
      shared = coalesce(shared, e.shared and e.fingerprint = v_fingerprint),
      from_owner = case when e.fingerprint = v_fingerprint then e.from_owner else v_from_owner end,
      sender = case when e.fingerprint = v_fingerprint then e.sender else v_caller ->> 'sender' end,
      speaker = case when e.fingerprint = v_fingerprint then e.speaker else v_caller ->> 'name' end
    where e.workspace_id = v_workspace and e.id = id
    returning e.version into version;
  end if;
  if length(content) <= 100 and content collate "C" ~* '\m(now|moved)\M' then
    perform anchor._retire_older(e) from anchor.entries as e where e.workspace_id = v_workspace and e.id = id;
  end if;
  path := anchor._memory_path(id);
  if v_caller ? 'session' then
    perform anchor._link_turn(id, v_fingerprint);
  end if;
end
$$;

comment on function anchor.memory_store is
'Stores a memory of up to 100,000 characters. A canonical_key that is in use gets a new version, and the earlier
text is kept as history. Identical text is not stored twice. Only the owner can set shared.
  select * from anchor.memory_store(''I drive a Kia'', ''car'');';
