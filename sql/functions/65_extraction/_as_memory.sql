create or replace function anchor._as_memory(p anchor._proposal, message anchor.entries) returns anchor.entries
language sql stable as $$
  select jsonb_populate_record(message, jsonb_build_object(
    'corpus', 'memory', 'derived_from', message.id, 'role', null, 'message_id', null, 'shared', false,
    'position', 1, 'first_line', 1, 'version', 1, 'at', said.at, 'updated_at', said.at,
    'importance', 40,  -- below what was stored on purpose
    'canonical_key', anchor._own_key(p.key, message), 'content', p.content, 'fingerprint', anchor._fingerprint(p.content),
    'type', p.type, 'dates', coalesce(p.dates, '{}'),
    'entities', array(select e from unnest(p.entities) as e where strpos(lower(message.content), lower(e)) > 0),
    -- Other audiences are attributed when shown.
    'title', case when message.sender is null and message.audience = 'owner' then message.speaker end
  ))
  from least(message.at, now()) as said (at)
$$;
