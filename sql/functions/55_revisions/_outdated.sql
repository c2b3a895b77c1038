-- The mark for a hit that no longer holds: an earlier version, an expired memory, or a message that backed one.
create or replace function anchor._outdated(entry uuid, expires_at timestamptz, role text, as_of timestamptz) returns text
language plpgsql stable as $$
declare
  v_now timestamptz := coalesce(as_of, statement_timestamp());
  v_since timestamptz := case when expires_at <= v_now then expires_at end;
  v_partly boolean;
begin
  if role = 'user' and exists (select from anchor.evidence as v where v.workspace_id = anchor._workspace() and v.message = entry) then
    select min(ended.at), count(ended.at) < count(*) into v_since, v_partly
    from anchor.evidence as v
    cross join lateral (select head from anchor.entries as head where head.workspace_id = v.workspace_id and head.id = v.memory_id offset 0) as h
    cross join lateral (
      select max(coalesce(e.expires_at, 'infinity')) as at from anchor._chain(h.head) as e
      where e.at <= v_now and anchor._bears_out(e, v)
    ) as held
    cross join lateral (select case when held.at <= v_now then held.at end) as ended (at)
    where v.workspace_id = anchor._workspace() and v.message = entry and v.action <> 'expire';
  end if;
  return ' [' || case when v_partly then 'partly ' else '' end || 'outdated since '
    || to_char(v_since at time zone anchor._time_zone(), 'YYYY-MM-DD') || ']';
end
$$;
