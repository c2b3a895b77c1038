create or replace function anchor.set_retention(
  inout transcript_days integer default null, inout audit_days integer default null, out expired integer
)
language plpgsql volatile set search_path = '' as $$
#variable_conflict use_variable
begin
  perform anchor._require_owner('set retention');
  if least(transcript_days, audit_days) < 0 or greatest(transcript_days, audit_days) > 36500 then
    perform anchor._refuse('invalid_input', 'the number of days is out of range', 'Use 1 to 36500, or 0 to keep for good.');
  end if;
  expired := 0;
  if coalesce(transcript_days, audit_days) is not null then
    -- Messages give up their facts before they go.
    while (anchor.derive(5000)).messages > 0 loop end loop;
    perform anchor._begin_write();
    insert into anchor.retention as r (transcript_days, audit_days) values (nullif(transcript_days, 0), nullif(audit_days, 0))
    on conflict (workspace_id) do update
    set transcript_days = nullif(coalesce(transcript_days, r.transcript_days), 0),
      audit_days = nullif(coalesce(audit_days, r.audit_days), 0), swept_at = '-infinity';
    expired := anchor._sweep();
  end if;
  select r.transcript_days, r.audit_days into transcript_days, audit_days from anchor.retention as r where r.workspace_id = anchor._scope();
end
$$;

comment on function anchor.set_retention is
'Sets for how many days messages and audit rows are kept, and erases what is older, for good. 0 keeps them always, which is
the default; a value left out stays as it is. Returns the settings, and how many messages expired.
  select * from anchor.set_retention(transcript_days => 365);';
