create table anchor.restored_blocks (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  digest uuid not null,
  primary key (workspace_id, digest)
);
comment on table anchor.restored_blocks is 'A hash of each block that was written from here into a file, and so is not imported from it.';

alter table anchor.restored_blocks enable row level security, force row level security;
create policy scope on anchor.restored_blocks
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.imported_files (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  file text not null,
  stamp text not null,
  primary key (workspace_id, file)
);
comment on table anchor.imported_files is 'The state in which each watched file was last imported. Both columns are hashes.';

alter table anchor.imported_files enable row level security, force row level security;
create policy scope on anchor.imported_files
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
