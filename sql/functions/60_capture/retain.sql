create or replace function anchor.retain(
  session text, messages jsonb, agent text default 'main', session_key text default null,
  cursor text default null, trigger text default null,
  out stored integer, out skipped integer, out skipped_by jsonb
)
language plpgsql volatile set search_path = '' set plan_cache_mode = force_generic_plan set jit = off as $$
#variable_conflict use_variable
declare
  v_path text := anchor._session_path(agent, session);
  v_half bytea := sha256(convert_to(v_path, 'UTF8'));
  v_caller jsonb := anchor._caller();
  v_now timestamptz := anchor._now();
  v_trusted boolean := anchor._reads_all();
  v_relays boolean := anchor._unscoped(anchor._audience()) = 'owner';
  v_machine text := anchor._machine_turn(coalesce(session_key, session), trigger);
  v_arrivals anchor._arrival[];
  v_reasons text[];
  v_document anchor.documents;
begin
  if (length(session) between 1 and 256 and agent ~ '^[^/]{1,128}$' and jsonb_typeof(messages) = 'array') is not true then
    perform anchor._refuse('invalid_input', 'retain needs a session, an agent and a list of messages',
      'Use up to 256 characters for the session and 128, with no slash, for the agent.');
  end if;
  perform anchor._within('the number of messages', jsonb_array_length(messages), 5000);

  with sorted as materialized (
    select m.id, m.role, m.speaker, m.at, m.origin, count(*) filter (where m.role = 'user') over (rows unbounded preceding) as turn,
      row_number() over (rows unbounded preceding) as n,
      case when v_relays then coalesce(m.caller, v_caller) else v_caller end as caller,
      case when anchor._within('the length of a message', length(m.text), 200000) then anchor._clean_message(m.text) end as content
    from jsonb_to_recordset(messages) as m (id text, role text, text text, speaker text, at timestamptz, origin text, caller jsonb)
  ),
  judged as (
    select s.*, case
      when coalesce(s.id, '') = '' or s.role is null then anchor._refuse(
        'invalid_input', 'a message has no id or no role', 'Give each an id that is unique in its session, and a role.'
      )::text
      when coalesce(v_machine, s.origin) is not null then coalesce(v_machine, s.origin)
      when s.role not in ('user', 'assistant') then 'role'
      when coalesce(s.content, '') = '' then 'empty'
      when s.machine is not null then s.machine
      when anchor._audience_of(s.caller) = 'nobody' then 'unknown sender'
    end as reason
    from (
      select s.*, coalesce(max(machine) filter (where s.role = 'user') over (partition by s.turn), machine) as machine
      from sorted as s, anchor._machine_message(s.role, s.content) as machine
    ) as s
  )
  select array_agg((
      anchor._message_uuid(j.id, v_half), coalesce(j.at, v_now), anchor._audience_of(j.caller), j.caller @> '{"owner": true}',
      j.caller ->> 'sender', coalesce(j.speaker, case when j.role = 'user' then j.caller ->> 'name' end),
      j.role, j.id, null, null, j.content
    )::anchor._arrival order by j.n) filter (where j.reason is null),
    array_agg(j.reason) filter (where j.reason is not null)
  into v_arrivals, v_reasons
  from judged as j;

  stored := 0;
  if v_arrivals is not null or (cursor is not null and v_trusted and v_machine is null) then
    perform anchor._begin_write();
    v_document := anchor._open_document(v_path, agent, session);
    v_document.session_key := coalesce(v_document.session_key, session_key);
    v_document.cursor := coalesce(case when v_trusted then cursor end, v_document.cursor);
    stored := cardinality(anchor._append(v_document, v_arrivals));
  end if;
  skipped := jsonb_array_length(messages) - stored;
  skipped_by := case when skipped = 0 then '{}' else anchor._tally(v_reasons, skipped) end;
  if stored + skipped > 0 then
    insert into anchor.activity (workspace_id, kind, count, skips) values (anchor._scope(), 'capture', stored, skipped_by);
  end if;
end
$$;

comment on function anchor.retain is
'Stores a session''s messages, each once: up to 5,000 of {id, role, text, speaker?, at?}, of 200,000 characters each.
Skips incognito and machine turns, other roles than user and assistant, and messages with an origin. Takes recalled
blocks and channel wrappers out. The owner in private may give each message the caller that it had.
  select * from anchor.retain(''s1'', ''[{"id": "1", "role": "user", "text": "My bike is teal"}]'');';
