create or replace function anchor.key_revoke(id uuid, out revoked_at timestamptz)
language plpgsql volatile set search_path = '' as $$
begin
  perform anchor._scope();
  update anchor.keys as k set revoked_at = coalesce(k.revoked_at, now())
  where k.user_id = anchor._user() and k.id = key_revoke.id and anchor._may_manage(k)
  returning k.revoked_at into revoked_at;
  if not found then
    perform anchor._refuse('not_found', 'there is no such key', 'See: anchor key list');
  end if;
end
$$;

comment on function anchor.key_revoke is 'Ends a key. Every server refuses its very next call.';
