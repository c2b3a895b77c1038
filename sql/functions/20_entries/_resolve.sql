-- The readable entries that an id, path, citation, canonical key or message id names, forgotten ones included.
create or replace function anchor._resolve(lookup text) returns setof anchor._readable
-- Among many small workspaces, the planner would take a large one's documents for few, and read them all.
language plpgsql stable set enable_mergejoin = off set enable_hashjoin = off as $$
declare
  v_named record := anchor._parse_lookup(lookup);
  v_document integer := anchor._document_at(v_named.path);
  v_id uuid := substring(lower(v_named.path) from '^(?:db-memory/items/)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\.md)?$');
  v_ids uuid[];
begin
  if v_document is not null then
    return query
    select r.* from anchor._readable as r
    where r.document_id = v_document
      and r.position between anchor._position_at(v_document, coalesce(v_named.first_line, 1))
        and anchor._position_at(v_document, coalesce(v_named.last_line, 2147483647))
      and r.last_line >= coalesce(v_named.first_line, 1)
    order by r.position;
    return;
  elsif starts_with(v_named.path, 'wiki/') then
    return query
    select r.* from anchor._readable as r
    where r.canonical_key = v_named.path and r.forgotten_at is null order by r.audience = anchor._audience() desc limit 1;
    return query
    select r.* from anchor._readable as r
    where not found and r.canonical_key = v_named.path and r.forgetting is not null order by r.forgotten_at desc limit 1;
    return;
  end if;

  return query select r.* from anchor._readable as r where r.id = v_id;
  if not found then
    -- The caller's own key comes before a shared one of the same name.
    return query
    select r.* from anchor._readable as r
    where r.canonical_key = btrim(lookup) and r.forgotten_at is null and (r.audience = any (anchor._audiences()) or r.shared)
    order by r.audience = anchor._audience() desc, r.id
    limit 1;
  end if;
  if not found then
    v_ids := array(
      select r.id from anchor._readable as r
      where r.id between anchor._message_uuid(lookup, '\x0000000000000000') and anchor._message_uuid(lookup, '\xffffffffffffffff')
        and r.message_id = lookup
      limit 2
    );
    if cardinality(v_ids) > 1 then
      perform anchor._refuse('invalid_input', format('several sessions have a message %L', lookup), 'Use its citation.');
    end if;
    return query select r.* from anchor._readable as r where r.id = v_ids[1];
  end if;
  if not found then
    -- A key that was forgotten still names its memory, for a purge or a restore.
    return query
    select r.* from anchor._readable as r
    where r.canonical_key = btrim(lookup) and r.forgetting is not null and r.audience = anchor._audience()
    order by r.forgotten_at desc
    limit 1;
  end if;
end
$$;
