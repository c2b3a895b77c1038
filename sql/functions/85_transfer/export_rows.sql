create or replace function anchor.export_rows() returns table ("table" text, "row" jsonb)
language plpgsql stable set search_path = '' set timezone = 'UTC' set jit = off as $$
begin
  perform anchor._require_owner('export');
  for "table" in select t.name from anchor._tables() as t where t.left_out is null loop
    -- Document numbers belong to one database, so a path stands in for them.
    return query execute format(
      $query$select $1, jsonb_strip_nulls(to_jsonb(t) || %s) - '{workspace_id,user_id,document_id}'::text[]
      from anchor.%I as t where t.workspace_id = $2 order by %s$query$,
      case
        when "table" in ('entries', 'extraction') then $path$jsonb_build_object('path', (
          select d.path from anchor.documents as d where d.workspace_id = $2 and d.document_id = t.document_id
        ))$path$
        else $none$'{}'$none$
      end,
      "table",
      case "table"
        -- Heads before their history, and memories before the messages that were forgotten with them.
        when 'entries' then 't.head_id is not null, t.role is not null, t.document_id, t.position'
        when 'documents' then 't.document_id'
        when 'audit' then 't.id'
        else 't'
      end
    ) using "table", anchor._scope();
  end loop;
end
$$;

comment on function anchor.export_rows is
'Everything of this workspace that cannot be rebuilt, as of one moment: history, evidence, audit, and what was forgotten
but not purged. import_rows takes it back.';
