create table anchor.evidence (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  message uuid not null,
  memory_id uuid not null,
  fingerprint uuid not null,
  slot uuid,
  said_at timestamptz not null,
  start integer not null,
  length integer not null,
  negative boolean not null default false,
  action text not null,
  extractor text not null,
  terms text[],
  primary key (workspace_id, message, memory_id, start)
);
comment on table anchor.evidence is 'The span of a message that backs a memory. It outlives a forgetting, so that nothing is derived twice.';
comment on column anchor.evidence.fingerprint is 'Which of the memory''s texts it backs.';
comment on column anchor.evidence.slot is 'A hash of the audience and key: statements with one slot revise each other.';
comment on column anchor.evidence.terms is 'What it says of the slot, as search terms. Null for a store, and after a purge.';

-- The predicates keep other lookups off these indexes, as with entries_by_position.
create index evidence_by_memory on anchor.evidence (workspace_id, memory_id) where memory_id is not null;
create index evidence_by_slot on anchor.evidence (workspace_id, slot, said_at) where slot is not null;

alter table anchor.evidence enable row level security, force row level security;
create policy scope on anchor.evidence
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.extraction (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  leased_until timestamptz,
  document_id integer not null,
  position integer not null default 0,
  extractor text not null,
  primary key (workspace_id, extractor, document_id)
);
comment on table anchor.extraction is 'How far each extractor has read each session. What lies beyond is its queue, so capture pays nothing.';

alter table anchor.extraction enable row level security, force row level security;
create policy scope on anchor.extraction
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

-- What an extractor suggests. value is the part that differs between revisions: "Oslo" in "I live in Oslo".
create type anchor._proposal as (
  message uuid, quote text, content text, key text, value text, type text, entities text[], dates date[], ends boolean
);
