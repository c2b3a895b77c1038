-- Of two texts of one entry the later stands, and the other is kept as history. Returns whether the arrival's stands.
create or replace function anchor._merge_text(here anchor.entries, arrival anchor.entries) returns boolean
language plpgsql volatile as $$
begin
  if here.corpus <> arrival.corpus then
    return false;
  elsif here.head_id is not null then
    -- The other side may know of a version in between.
    update anchor.entries as e set expires_at = arrival.expires_at
    where e.workspace_id = here.workspace_id and e.id = here.id and e.expires_at > arrival.expires_at;
    return false;
  elsif (here.title, here.content) is not distinct from (arrival.title, arrival.content) then
    return false;
  elsif arrival.updated_at <= here.updated_at then
    arrival.head_id := here.id;
    perform anchor._keep_version(arrival, here.updated_at) where not exists (
      select from anchor.entries as e
      where e.workspace_id = here.workspace_id and e.head_id = here.id and (e.content = arrival.content or e.fingerprint = arrival.fingerprint)
    );
    return false;
  end if;
  update anchor.entries as e
  set (title, content, type, tags, importance, shared, pinned, lane, at, updated_at, expires_at, confirmed_at, derived_from, entities, dates,
      audience, from_owner, sender, speaker, source)
    = (n.title, n.content, n.type, n.tags, n.importance, n.shared, n.pinned, n.lane, n.at, n.updated_at, n.expires_at, n.confirmed_at,
      n.derived_from, n.entities, n.dates, n.audience, n.from_owner, n.sender, n.speaker, n.source),
    version = greatest(n.version, e.version + 1)
  from (select (arrival).*) as n
  where e.workspace_id = here.workspace_id and e.id = here.id;
  return true;
end
$$;
