-- A path has one article, whoever wrote it, so publishers take turns.
create or replace function anchor._begin_publishing() returns void
language plpgsql volatile as $$
begin
  if not anchor._may_publish() then
    perform anchor._refuse('forbidden', 'this takes the owner in private, or an admin key with no scopes', 'Save a draft for review.');
  end if;
  perform anchor._begin_write(), pg_advisory_xact_lock(uuid_hash_extended(anchor._scope(), 57));
end
$$;
