create table anchor.activity (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  at timestamptz not null default clock_timestamp(),
  count integer not null,
  kind text not null,
  skips jsonb not null default '{}'
);
comment on table anchor.activity is 'A row for each capture (messages stored), recall (lines injected) and extraction (tokens spent). It holds no text.';

create index activity_by_time on anchor.activity (workspace_id, kind, at);

alter table anchor.activity enable row level security, force row level security;
create policy scope on anchor.activity
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
