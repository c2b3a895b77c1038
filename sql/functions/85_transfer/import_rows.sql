create or replace function anchor.import_rows("table" text, rows jsonb, inout state jsonb default null)
language plpgsql volatile
-- Statistics know nothing of the rows that this transaction has added.
set search_path = '' set plan_cache_mode = force_custom_plan set enable_seqscan = off set jit = off as $$
declare
  v_workspace uuid := anchor._scope();
begin
  perform anchor._require_owner('import');
  if not exists (select from anchor._tables() as t where t.name = "table" and t.left_out is null) then
    perform anchor._refuse('invalid_input', format('an export has no table %L', "table"), 'Import a file that anchor export wrote.');
  elsif state is null then
    perform anchor._begin_extraction(), anchor._lock_workspace(true), anchor._begin_write();
    -- renamed maps the id of an arrival to that of the entry which stands for it here.
    state := jsonb_build_object(
      'floor', nextval('anchor.document_ids'), 'renamed', '{}'::jsonb, 'stored', 0, 'skipped', 0, 'forgotten', 0,
      'empty', not exists (select from anchor.entries as e where e.workspace_id = v_workspace)
    );
  end if;
  select coalesce(jsonb_agg(r || jsonb_strip_nulls(jsonb_build_object(
    'workspace_id', v_workspace, 'user_id', anchor._user(),
    'document_id', case when "table" in ('entries', 'extraction') then anchor._document_at(r ->> 'path') end,
    'head_id', state #> array['renamed', r ->> 'head_id'], 'memory_id', state #> array['renamed', r ->> 'memory_id'],
    'entry_id', state #> array['renamed', r ->> 'entry_id']
  ))), '[]') into rows from jsonb_array_elements(rows) as r;

  if "table" = 'entries' then
    state := anchor._merge_entries(array(select e from jsonb_populate_recordset(null::anchor.entries, rows) as e), state);
  elsif "table" = 'evidence' then
    perform anchor._merge_evidence(rows);
  elsif "table" = 'audit' then
    perform anchor._merge_audit(rows);
  elsif "table" = 'documents' then
    insert into anchor.documents as d (path, agent, session, session_key, cursor)
    select n.path, n.agent, n.session, n.session_key, n.cursor from jsonb_populate_recordset(null::anchor.documents, rows) as n
    on conflict (workspace_id, path) do update
    set session_key = coalesce(d.session_key, excluded.session_key), cursor = coalesce(d.cursor, excluded.cursor);
  elsif "table" = 'activity' then
    insert into anchor.activity select n.* from jsonb_populate_recordset(null::anchor.activity, rows) as n
    where (select true from anchor.activity as a where a.workspace_id = v_workspace and a.kind = n.kind and a.at = n.at limit 1) is null;
  else
    -- Another's retention must not erase what is here, and a watermark holds only in a session that came whole.
    execute format(
      'insert into anchor.%1$I select t.* from jsonb_populate_recordset(null::anchor.%1$I, $1) as t where %2$s on conflict do nothing',
      "table", case "table" when 'retention' then '$2' when 'extraction' then 't.document_id > $3' else 'true' end
    ) using rows, state -> 'empty' = 'true', (state ->> 'floor')::integer;
  end if;
end
$$;

comment on function anchor.import_rows is
'Merges a JSON array of one table''s rows from export_rows into this workspace. Call it in that order and in one
transaction, passing each result on as state. What either side has forgotten is forgotten; of two texts of one memory the
later wins, and the other becomes history. The state counts the entries that were stored, skipped and forgotten.';
