create or replace function anchor._live_key(user_id uuid, digest text) returns anchor.keys
language plpgsql stable as $$
declare
  v_key anchor.keys;
begin
  select k.* into v_key from anchor.keys as k where k.user_id = _live_key.user_id and k.digest = _live_key.digest;
  if not found or v_key.revoked_at is not null or v_key.expires_at <= statement_timestamp() then
    raise exception 'the key is %', case when not found then 'unknown' when v_key.revoked_at is null then 'expired' else 'revoked' end
      using errcode = 'AN010', hint = 'Make one with: anchor key create';
  end if;
  return v_key;
end
$$;
