-- Tenants' policies call it, so its body is bound here and no search path can redirect it.
create or replace function anchor._digest(value text) returns uuid
language sql stable parallel safe
return encode(substr(sha256(convert_to(value, 'UTF8')), 1, 16), 'hex')::uuid;
