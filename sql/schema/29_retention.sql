create table anchor.retention (
  workspace_id uuid primary key default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  swept_at timestamptz not null default '-infinity',
  transcript_days integer check (transcript_days > 0),
  audit_days integer check (audit_days > 0)
);
comment on table anchor.retention is 'For how long messages and audit rows are kept. Null, or no row, is for good.';

alter table anchor.retention enable row level security, force row level security;
create policy scope on anchor.retention
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
