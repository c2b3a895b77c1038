-- Takes the text out of some entries' audit rows: all of them, or those that show one of the given texts.
create or replace function anchor._redact_audit(ids uuid[], fingerprints uuid[] default null) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
begin
  perform set_config('anchor.erasing', 'on', true);
  update anchor.audit as a set before = anchor._redacted(a.before), after = anchor._redacted(a.after)
  where a.workspace_id = anchor._workspace() and a.entry_id = any (ids) and (a.before ? 'content' or a.after ? 'content')
    and (fingerprints is null or anchor._fingerprint(a.before ->> 'content') = any (fingerprints)
      or anchor._fingerprint(a.after ->> 'content') = any (fingerprints));
end
$$;
