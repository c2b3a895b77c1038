create table anchor.audit (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  entry_id uuid not null,
  id bigint generated always as identity,
  at timestamptz not null default now(),
  action text not null,
  actor text not null,
  database_role text not null default session_user,
  before jsonb,
  after jsonb,
  primary key (workspace_id, entry_id, id)
);
comment on table anchor.audit is 'Append-only, written by triggers. Only a purge changes a row, to take the text out, and only retention removes one.';

alter table anchor.audit enable row level security, force row level security;
create policy scope on anchor.audit
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
