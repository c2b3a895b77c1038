create or replace function anchor._guard_audit() returns trigger
language plpgsql volatile as $$
declare
  v_redacted anchor.audit;
begin
  if tg_op = 'UPDATE' then
    v_redacted := old;
    v_redacted.before := anchor._redacted(old.before);
    v_redacted.after := anchor._redacted(old.after);
    if new is not distinct from v_redacted and (not exists (
      select from anchor.entries as e
      where e.workspace_id = old.workspace_id and e.id = old.entry_id and e.content is not null
    ) or current_setting('anchor.erasing', true) = 'on') then  -- A purge may be of one version alone.
      return new;
    end if;
  elsif tg_op = 'DELETE' and old.at < (
    select now() - make_interval(days => r.audit_days) from anchor.retention as r where r.workspace_id = old.workspace_id
  ) then
    return old;
  end if;
  perform anchor._refuse('forbidden', 'the audit trail is append-only', 'To erase a text, use memory_forget with purge.');
  return null;
end
$$;

create or replace trigger append_only before update or delete on anchor.audit
for each row execute function anchor._guard_audit();

create or replace trigger never_truncated before truncate on anchor.audit
for each statement execute function anchor._guard_audit();

-- Truncation would pass by the audit trail and the scope.
create or replace trigger never_truncated before truncate on anchor.entries
for each statement execute function anchor._guard_audit();
