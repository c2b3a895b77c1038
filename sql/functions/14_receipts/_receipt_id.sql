-- One audience cannot ask for another's answer.
create or replace function anchor._receipt_id(request text) returns uuid
language sql stable as $$
  select anchor._digest(anchor._audience() || '/' || request)
$$;
