-- The scope is a pair of settings, so it can last for a session (psql) or for one transaction (the adapter).
-- Column defaults and policies need these two readers, which is why they stand here.
create or replace function anchor._user() returns uuid
language sql stable parallel safe
return nullif(current_setting('anchor.user_id', true), '')::uuid;

create or replace function anchor._workspace() returns uuid
language sql stable parallel safe
return nullif(current_setting('anchor.workspace_id', true), '')::uuid;

-- Other tables have no foreign key to this one: each write would lock the same row.
create table anchor.workspaces (
  workspace_id uuid primary key,
  user_id uuid not null,
  user_name text not null,
  name text not null,
  created_at timestamptz not null default now(),
  retraction uuid,
  unique (user_id, name)
);
comment on table anchor.workspaces is 'The current user''s workspaces or, before a scope is chosen, everyone''s. A row appears with the first write.';

alter table anchor.workspaces enable row level security, force row level security;
create policy scope on anchor.workspaces using (user_id = (select anchor._user()));
-- Default names are hashes, which an operator must be able to look up. A tenant is still held to its own.
create policy listing on anchor.workspaces for select using ((select anchor._user()) is null);
