create or replace function anchor.mark_restored(contents jsonb, daily text default null, out marked integer)
language plpgsql volatile set search_path = '' as $$
begin
  perform anchor._within('the number of blocks', jsonb_array_length(contents), 5000), anchor._begin_write();
  perform anchor._require_owner('restore file memory');
  insert into anchor.restored_blocks (digest)
  select anchor._restored_digest(daily, anchor._fingerprint(c.content))
  from jsonb_array_elements_text(contents) as c (content)
  on conflict do nothing;
  get diagnostics marked = row_count;
end
$$;

comment on function anchor.mark_restored is
'Notes that these blocks were written from this workspace into MEMORY.md, or into the note at the path daily.
Markdown does not read back word for word, so import_blocks would otherwise take them for new ones.';
