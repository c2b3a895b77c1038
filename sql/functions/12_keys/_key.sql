-- The key that this call came with. All its fields are null on a direct connection.
create or replace function anchor._key() returns anchor.keys
language sql stable as $$
  select k from anchor.keys as k where k.user_id = anchor._user() and k.digest = anchor._caller() #>> '{key,digest}'
$$;
