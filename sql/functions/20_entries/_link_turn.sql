-- Notes that the caller's current turn stored or forgot an entry.
create or replace function anchor._link_turn(entry_id uuid, fingerprint uuid default null) returns void
language sql volatile as $$
  insert into anchor.turns (entry_id, fingerprint, wrote, at, after_position, path, audience)
  select _link_turn.entry_id, _link_turn.fingerprint, (anchor._entry(_link_turn.entry_id)).updated_at = now(),
    coalesce((anchor._caller() ->> 'at')::timestamptz, now()), coalesce(d.entry_count, 0),
    turn.path, anchor._audience()
  from anchor._session_path(anchor._caller() ->> 'agent', anchor._caller() ->> 'session') as turn (path)
  left join anchor.documents as d on d.workspace_id = anchor._workspace() and d.path = turn.path collate "C"
  where turn.path is not null and anchor._caller() -> 'incognito' is distinct from 'true'
  on conflict do nothing
$$;
