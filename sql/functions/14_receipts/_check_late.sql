-- A text that waited in a spool must not undo what was forgotten or replaced meanwhile, from another machine.
create or replace function anchor._check_late(content text, canonical_key text default null) returns void
language plpgsql stable as $$
declare
  v_said timestamptz := anchor._now();
begin
  if exists (
    select from anchor.forgettings as f
    where f.workspace_id = anchor._workspace() and f.at > v_said and f.audience in ('owner', anchor._audience())
      and (f.everything or f.sender = anchor._caller() ->> 'sender'
        or f.path = anchor._session_path(anchor._caller() ->> 'agent', anchor._caller() ->> 'session') or exists (
        select from anchor.entries as e
        where e.workspace_id = f.workspace_id and e.fingerprint = anchor._fingerprint(_check_late.content) and e.forgetting = f.id
          and e.audience = anchor._audience()
      ))
  ) then
    raise exception 'this was forgotten after it was said' using errcode = 'AN011', hint = 'Say it again to store it anew.';
  elsif exists (
    select from anchor.entries as e
    where e.workspace_id = anchor._workspace() and e.canonical_key = _check_late.canonical_key and e.audience = anchor._audience()
      and e.corpus = 'memory' and e.forgotten_at is null and e.derived_from is null and e.at > v_said
      and e.fingerprint <> anchor._fingerprint(_check_late.content)
  ) then
    perform anchor._refuse('conflict', 'a newer fact was stored under its key while it waited', 'Store it again if it still holds.');
  end if;
end
$$;
