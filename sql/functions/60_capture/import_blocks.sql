create or replace function anchor.import_blocks(
  source text, blocks jsonb, daily text default null, out stored integer, out skipped integer, out skipped_by jsonb
)
language plpgsql volatile set search_path = '' set jit = off set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_variable
declare
  v_workspace uuid := anchor._scope();
  v_day text := substring(daily from '^memory/(?:.*/)?(\d{4}-\d\d-\d\d)[^/]*\.md$');
  v_document anchor.documents;
  v_arrivals anchor._arrival[];
  v_reasons text[];
begin
  if daily is not null and v_day is null then
    perform anchor._refuse('invalid_input', format('%L is not a daily note', daily), 'Use memory/YYYY-MM-DD.md.');
  end if;
  perform anchor._within('the number of blocks', jsonb_array_length(blocks), 5000), anchor._begin_write();
  if daily is not null then
    v_document := anchor._open_document(daily);
  end if;

  -- The id leaves the audience out, so a file that several audiences wrote to is never taken in twice.
  -- The same words under another heading are another memory, unless they were forgotten or stored with none.
  with hashed as materialized (
    select b.title, coalesce(b.content, '') as content, b.n, fingerprint,
      anchor._restored_digest(daily, fingerprint) as restored
    from rows from (jsonb_to_recordset(blocks) as (title text, content text)) with ordinality as b (title, content, n),
      anchor._fingerprint(b.content) as fingerprint
  ),
  forgotten as materialized (
    select unnest(f.gists) as wording from anchor.forgettings as f
    where f.workspace_id = v_workspace and daily is null and (anchor._entry(f.memory_id)).audience = anchor._audience()
  ),
  judged as materialized (
    select h.*, anchor._digest(concat(daily, '/', h.fingerprint, h.title)) as id, coalesce((
      select max(case when e.forgotten_at is not null then 'forgotten' else 'duplicate' end)
      from (select e.* from anchor.entries as e where e.workspace_id = v_workspace and e.fingerprint = h.fingerprint offset 0) as e
      where (e.audience = anchor._audience() or e.source is not null and anchor._reads_all())
        and (e.document_id = v_document.document_id or daily is null and e.corpus = 'memory')
        and (e.forgotten_at is not null or e.title is null or h.title is null or e.title = h.title)
    ), (
      select 'duplicate' from anchor.restored_blocks as r
      where r.workspace_id = v_workspace and r.digest = h.restored
    ), case when anchor._wording(h.content) in (select f.wording from forgotten as f) then 'forgotten' end) as reason
    from hashed as h
  )
  select array_agg(anchor._block(j.id, v_day::date, source, j.title, j.content) order by j.n) filter (where j.reason is null),
    array_agg(j.reason) filter (where j.reason is not null)
  into v_arrivals, v_reasons
  from judged as j;

  if daily is not null then
    stored := cardinality(anchor._append(v_document, v_arrivals));
  else
    insert into anchor.entries (id, audience, from_owner, sender, speaker, source, title, content)
    select a.id, a.audience, a.from_owner, a.sender, a.speaker, a.source, a.title, a.content from unnest(v_arrivals) as a
    on conflict (workspace_id, id) do nothing;
    get diagnostics stored = row_count;
  end if;
  skipped := jsonb_array_length(blocks) - stored;
  skipped_by := anchor._tally(v_reasons, skipped);
end
$$;

comment on function anchor.import_blocks is
'Takes in up to 5,000 blocks of a file, each {title?, content}: as memories, or as the entries of the note at the path
daily. A block that is known, was edited since, or was forgotten is skipped, so a file can be imported any number of times.';
