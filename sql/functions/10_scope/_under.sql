-- A workspace's id begins as its user's does. That is how a tenant's policy keeps it out of others' index ranges.
create or replace function anchor._under(user_id uuid, id uuid) returns uuid
language sql immutable parallel safe
return encode(substr(uuid_send(user_id), 1, 10) || substr(uuid_send(id), 11), 'hex')::uuid;
