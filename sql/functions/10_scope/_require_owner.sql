create or replace function anchor._require_owner(act text) returns void
language sql stable as $$
  select anchor._refuse('forbidden', 'only the owner can ' || act, 'Call it with no caller.') where not anchor._reads_all()
$$;
