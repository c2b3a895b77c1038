-- Adds another workspace's rows to this one. What either had forgotten stays forgotten. Returns how many were new.
create or replace function anchor._merge(
  documents anchor.documents[], entries anchor.entries[], forgettings anchor.forgettings[]
) returns integer
language plpgsql volatile as $$
declare
  v_workspace uuid := anchor._workspace();
  v_before bigint := (select count(*) from anchor.entries as e where e.workspace_id = v_workspace and e.head_id is null);
  v_source record;
  v_document anchor.documents;
  v_entry anchor.entries;
  v_act anchor.forgettings;
  v_id uuid;
begin
  for v_source in
    select d.path, d.agent, d.session, d.session_key, d.cursor, array_agg((
      e.id, e.at, e.audience, e.from_owner, e.sender, e.speaker, e.role, e.message_id, e.source, e.title,
      coalesce(e.content, '(purged)')
    )::anchor._arrival order by e.position) as arrivals
    from unnest(documents) as d join unnest(entries) as e on e.document_id = d.document_id
    group by d.path, d.agent, d.session, d.session_key, d.cursor
  loop
    v_document := anchor._open_document(v_source.path, v_source.agent, v_source.session);
    v_document.session_key := coalesce(v_document.session_key, v_source.session_key);
    v_document.cursor := coalesce(v_source.cursor, v_document.cursor);
    perform anchor._append(v_document, v_source.arrivals);
  end loop;

  for v_entry in select e.* from unnest(entries) as e where e.corpus = 'memory' order by e.document_id loop
    select e.id into v_id from anchor.entries as e
    where e.workspace_id = v_workspace and e.audience = v_entry.audience and e.corpus = 'memory' and v_entry.forgotten_at is null
      and (e.canonical_key = v_entry.canonical_key and e.forgotten_at is null
        or e.fingerprint = v_entry.fingerprint and v_entry.canonical_key is null and (e.forgotten_at is null or v_entry.source is not null));
    if v_id is null then
      v_entry.workspace_id := v_workspace;
      insert into anchor.entries select (v_entry).* on conflict do nothing;
      insert into anchor.entries
      select (jsonb_populate_record(h, jsonb_build_object('workspace_id', v_workspace))).*
      from unnest(entries) as h where found and h.head_id = v_entry.id;
    elsif v_entry.canonical_key is not null and v_entry.derived_from is null then
      update anchor.entries as e
      set content = v_entry.content, type = v_entry.type, tags = v_entry.tags, importance = v_entry.importance,
        expires_at = v_entry.expires_at, shared = v_entry.shared
      where e.workspace_id = v_workspace and e.id = v_id;
    end if;
  end loop;

  foreach v_act in array forgettings loop
    v_act.workspace_id := v_workspace;
    insert into anchor.forgettings select (v_act).*;
    perform anchor._withdraw(v_act, array(select e.id from unnest(entries) as e where e.forgetting = v_act.id));
  end loop;
  update anchor.entries as e set forgotten_at = now()
  where e.workspace_id = v_workspace and e.forgotten_at is null
    and e.id = any (array(select n.id from unnest(entries) as n where n.forgotten_at is not null));
  return (select count(*) from anchor.entries as e where e.workspace_id = v_workspace and e.head_id is null) - v_before;
end
$$;
