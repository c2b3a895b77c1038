-- A write from a spool may arrive with another key than it was queued with, or with none, and must reach no further
-- for that. The first key may have been revoked since. Returns the scopes that the write then has.
create or replace function anchor._check_queued(queued_with jsonb, workspace text, scopes text[]) returns text[]
language plpgsql stable as $$
declare
  v_key anchor.keys;
begin
  select k.* into v_key from anchor.keys as k where k.user_id = anchor._user() and k.digest = queued_with ->> 'digest';
  if not found or v_key.permission = 'read' or not v_key.workspaces && array[workspace, '*']
    or workspace <> coalesce(queued_with ->> 'workspace', v_key.workspaces[1]) or not scopes <@ v_key.scopes
  then
    perform anchor._refuse('forbidden', 'it was queued with a key that does not write here', 'Retry it with a key to its own workspace.');
  end if;
  return coalesce(scopes, v_key.scopes);
end
$$;
