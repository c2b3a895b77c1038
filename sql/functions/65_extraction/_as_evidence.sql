create or replace function anchor._as_evidence(p anchor._proposal, message anchor.entries, extractor text)
returns anchor.evidence
language sql stable as $$
  select jsonb_populate_record(null::anchor.evidence, jsonb_build_object(
    'workspace_id', message.workspace_id, 'user_id', message.user_id, 'message', message.id, 'said_at', least(message.at, now()),
    'slot', anchor._digest(message.audience || ' ' || anchor._own_key(p.key, message)), 'extractor', extractor,
    'start', strpos(message.content, p.quote), 'length', length(p.quote), 'fingerprint', anchor._fingerprint(p.content),
    'terms', anchor._terms(coalesce(p.value, p.content)), 'negative', p.ends is not true and anchor._is_negative(p.content)
  ))
$$;
