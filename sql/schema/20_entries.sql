create sequence anchor.document_ids as integer;

create table anchor.documents (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  document_id integer not null default nextval('anchor.document_ids'),
  entry_count integer not null default 0,
  line_count integer not null default 0,
  path text collate "C" not null,
  agent text,
  session text,
  session_key text,
  cursor text,
  primary key (workspace_id, document_id),
  unique (workspace_id, path)
);
comment on table anchor.documents is 'A virtual file that entries are appended to: a session or a daily note.';
comment on column anchor.documents.cursor is 'How far the host''s transcript has been captured.';

alter table anchor.documents enable row level security, force row level security;
create policy scope on anchor.documents
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.entries (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  id uuid not null default gen_random_uuid(),
  at timestamptz not null default now(),
  updated_at timestamptz not null default now(),
  expires_at timestamptz,
  confirmed_at timestamptz,
  forgotten_at timestamptz,
  forgetting uuid,
  fingerprint uuid,
  gist uuid,
  head_id uuid,
  derived_from uuid,
  document_id integer not null default nextval('anchor.document_ids'),
  position integer not null default 1,
  first_line integer not null default 1,
  last_line integer not null default 1,
  version integer not null default 1,
  importance smallint not null default 50,
  shared boolean not null default false,
  pinned boolean not null default false,
  from_owner boolean not null default true,
  corpus text not null default 'memory',
  audience text not null default 'owner',
  sender text,
  speaker text,
  role text,
  message_id text,
  type text,
  lane text check (lane in ('working', 'none')),
  canonical_key text,
  tags text[] not null default '{}',
  entities text[],
  dates date[],
  source text,
  title text,
  content text,
  primary key (workspace_id, id),
  foreign key (workspace_id, head_id) references anchor.entries on delete cascade,
  constraint what_has_scopes_is_not_shared check (not (shared and starts_with(audience, 'scope:'))),
  constraint only_the_forgotten_lose_their_text check (content is not null or forgotten_at is not null)
);
comment on table anchor.entries is 'Every memory, message and block of a note. Hand edits are audited and indexed.';
comment on column anchor.entries.at is 'When it was said. A memory holds from then until expires_at.';
comment on column anchor.entries.head_id is 'In the corpus history: the entry of which this is an earlier version.';
comment on column anchor.entries.derived_from is 'The message that its text was extracted from. Null when stored or edited.';
comment on column anchor.entries.document_id is 'The session or note. A memory has a number of its own and no documents row.';
comment on column anchor.entries.audience is 'Who wrote it and may change it: owner, sender:<id> or group:<id>.';
comment on column anchor.entries.forgetting is 'The act that withdrew it. What went together is restored together.';
comment on column anchor.entries.fingerprint is 'A hash of the text. It outlives a purge, to block a second import.';
comment on column anchor.entries.gist is 'A hash that two tellings of a short memory share. Insights compare it.';
comment on column anchor.entries.lane is 'Chosen by hand. Null leaves it to the type, and a pin comes before both.';
comment on column anchor.entries.source is 'The file that it was imported from.';
comment on column anchor.entries.content is 'Null once purged: the row is then a tombstone.';

-- The predicate keeps lookups by id off this index. While the table is small it looks as cheap as the primary
-- key, and a plan cached then would scan the workspace for each message of a bulk import.
create unique index entries_by_position on anchor.entries (workspace_id, document_id, position)
  where document_id is not null;
-- Lists and counts all else without reading the messages. Only a query that spells out this predicate gets it.
create index entries_but_messages on anchor.entries (workspace_id, document_id, position) where message_id is null;
create unique index entries_by_key on anchor.entries (workspace_id, canonical_key, audience)
  where canonical_key is not null and forgotten_at is null;
create index entries_by_forgotten_key on anchor.entries (workspace_id, canonical_key)
  where canonical_key is not null and forgetting is not null;
create index entries_by_fingerprint on anchor.entries (workspace_id, fingerprint) where fingerprint is not null;
create index entries_by_forgetting on anchor.entries (workspace_id, forgetting) where forgetting is not null;
create index entries_by_sender on anchor.entries (workspace_id, sender) where sender is not null;
create index entries_by_head on anchor.entries (workspace_id, head_id) where head_id is not null;
-- The order of MEMORY.md.
create index entries_by_importance on anchor.entries (workspace_id, importance desc, updated_at desc, document_id)
  where corpus = 'memory' and forgotten_at is null;

alter table anchor.entries enable row level security, force row level security;
create policy scope on anchor.entries
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

-- An entry on its way into a document.
create type anchor._arrival as (
  id uuid, at timestamptz, audience text, from_owner boolean, sender text, speaker text, role text,
  message_id text, source text, title text, content text
);
