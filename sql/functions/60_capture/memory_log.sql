create or replace function anchor.memory_log(content text, date date default null, out path text, out line integer)
language plpgsql volatile set search_path = '' as $$
declare
  v_day date := coalesce(memory_log.date, (anchor._now() at time zone anchor._time_zone())::date);
  v_id uuid := gen_random_uuid();
  v_document anchor.documents;
begin
  perform anchor._begin_write();
  if anchor._caller() ? 'late' then
    perform anchor._check_late(content);
  end if;
  path := 'memory/' || to_char(v_day, 'YYYY-MM-DD') || '.md';
  v_document := anchor._open_document(path);
  line := v_document.line_count + 1;
  perform anchor._append(v_document, array[anchor._block(v_id, v_day, null, null, coalesce(memory_log.content, ''))]);
  perform anchor._link_turn(v_id);
end
$$;

comment on function anchor.memory_log is
'Appends to the daily note of a date, by default today in the caller''s time zone. Nothing is ever overwritten.';
