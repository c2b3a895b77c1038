-- Refuses what the caller's key does not allow, and returns the scopes that the call then has.
create or replace function anchor._check_key(caller jsonb, workspace text, scopes text[]) returns text[]
language plpgsql stable as $$
declare
  v_key anchor.keys := anchor._live_key(anchor._user(), caller #>> '{key,digest}');
  v_needed text := caller #>> '{key,needs}';
  v_levels constant text[] := '{read,write,admin}';
begin
  if (array_position(v_levels, v_key.permission) >= array_position(v_levels, v_needed)) is not true then
    perform anchor._refuse('forbidden', format('this needs %s permission, and the key has %s', v_needed, v_key.permission),
      format('Use a key from: anchor key create --permission %s', v_needed));
  elsif not v_key.workspaces && array[workspace, '*'] then
    perform anchor._refuse('forbidden', 'the key is not for this workspace', 'Use one of its own, or another key.');
  elsif not scopes <@ v_key.scopes then
    perform anchor._refuse('forbidden', 'the key does not hold these scopes',
      format('Choose among: %s.', array_to_string(v_key.scopes, ', ')));
  end if;
  return coalesce(scopes, v_key.scopes);
end
$$;
