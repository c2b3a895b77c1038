-- Statements revise each other, so a workspace has one extraction at a time. Other workspaces go on beside it.
create or replace function anchor._begin_extraction() returns void
language plpgsql volatile as $$
begin
  perform anchor._require_owner('derive memories');
  perform pg_advisory_xact_lock(uuid_hash_extended(anchor._scope(), 5));
end
$$;
