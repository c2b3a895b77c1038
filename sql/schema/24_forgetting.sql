create table anchor.forgettings (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  id uuid not null default gen_random_uuid(),
  at timestamptz not null default clock_timestamp(),
  purged boolean not null,
  audience text not null,
  memory_id uuid,
  gists uuid[] not null default '{}',
  clues integer[] not null default '{}',
  clues_needed integer not null default 1,
  path text,
  sender text,
  everything boolean not null default false,
  primary key (workspace_id, id)
);
comment on table anchor.forgettings is 'Each act of forgetting, kept so that it also covers what was said before it and arrives after it.';
comment on column anchor.forgettings.audience is 'Who asked. The act reaches only what that audience may change.';
comment on column anchor.forgettings.memory_id is 'The memory, message or note that it names, if it names just one.';
comment on column anchor.forgettings.gists is 'Hashes of that entry''s sentences and wording, which recognise it after a purge.';
comment on column anchor.forgettings.clues is 'Short hashes of its words. A message with fewer than clues_needed of them is not looked at.';

create index forgettings_by_time on anchor.forgettings (workspace_id, at);

alter table anchor.forgettings enable row level security, force row level security;
create policy scope on anchor.forgettings
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.turns (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  entry_id uuid not null,
  at timestamptz not null,
  fingerprint uuid,
  after_position integer not null,
  wrote boolean not null,
  path text collate "C" not null,
  audience text not null,
  primary key (workspace_id, entry_id, at)
);
comment on table anchor.turns is 'The moments of a session at which an entry was stored or forgotten. The turn itself is captured later.';
comment on column anchor.turns.fingerprint is 'The text that was stored. Null for a forgetting.';
comment on column anchor.turns.wrote is 'Whether the text was new then.';

create index turns_by_session on anchor.turns (workspace_id, path, at) where path is not null;

alter table anchor.turns enable row level security, force row level security;
create policy scope on anchor.turns
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
