create or replace function anchor.set_sign_in(user_id uuid, digest text, key_digest text) returns void
language plpgsql volatile set search_path = '' as $$
begin
  perform set_config('anchor.user_id', user_id::text, true);
  delete from anchor.sign_ins as s
  where s.user_id = set_sign_in.user_id and (s.digest = set_sign_in.digest or s.expires_at <= now());
  insert into anchor.sign_ins (digest, key_digest, expires_at)
  select digest, key_digest, now() + interval '12 hours' where key_digest is not null;
end
$$;

comment on function anchor.set_sign_in is
'Lets a browser''s secret stand for a key in the console for 12 hours. With no key, signs it out.';
