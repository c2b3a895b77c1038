create or replace function anchor.find_key(user_id uuid, digest text) returns json
language plpgsql volatile set search_path = '' as $$
begin
  perform set_config('anchor.user_id', user_id::text, true);
  return to_json(anchor._live_key(user_id, coalesce((
    select s.key_digest from anchor.sign_ins as s
    where s.user_id = find_key.user_id and s.digest = find_key.digest and s.expires_at > now()
  ), digest)));
end
$$;

comment on function anchor.find_key is
'Tells a server whose key or sign-in this is. It grants nothing: enter_scope checks the key again in every call.';
