create table anchor.receipts (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  id uuid not null,
  at timestamptz not null default now(),
  result json,
  primary key (workspace_id, id)
);
comment on table anchor.receipts is 'A row for each write of the last 90 days, so that one sent twice is carried out once. It holds no stored text.';

alter table anchor.receipts enable row level security, force row level security;
create policy scope on anchor.receipts
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
