-- The replies to a message that repeat any of the given terms.
create or replace function anchor._echoing_replies(message_id uuid, terms text[]) returns setof uuid
language sql stable as $$
  select x.id
  from anchor.entries as e, anchor._exchange(e.document_id, e.position) as x
  where e.workspace_id = anchor._scope() and e.id = _echoing_replies.message_id and e.role = 'user'
    and x.role = 'assistant' and x.audience = e.audience and anchor._terms(x.content) && terms
$$;
