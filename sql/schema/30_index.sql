-- The passage index, kept by triggers on anchor.entries. GIN is of no use here: its operators are not leakproof,
-- so the planner may not use it under row-level security. These are btree-keyed lists of postings instead.
--
-- A posting is an address (anchor._address) and its traits (anchor._traits), in two parallel arrays. Lists are
-- kept apart by corpus and audience ('*' when shared), so what a caller cannot see neither takes the place of a
-- candidate nor moves a score. Some terms are marks: '#' and a language, '@' and a speaker's name, and '+' on each
-- passage of an entry but its first.

create table anchor.passages (
  workspace_id uuid not null,
  user_id uuid not null,
  at timestamptz not null,
  document_id integer not null,
  position integer not null,
  passage integer not null,
  start integer not null,
  length integer not null,
  traits integer not null,
  corpus text collate "C" not null,
  audience text collate "C" not null,
  terms text collate "C" not null,
  primary key (workspace_id, document_id, position, passage),
  constraint a_document_holds_up_to_4194300_entries check (position between 1 and 4194300)
);
comment on table anchor.passages is 'The searchable parts of each live entry: substr(content, start, length).';
comment on column anchor.passages.terms is 'In order, each with a space on both sides.';

-- For questions that name a date and little else.
create index passages_by_time on anchor.passages (workspace_id, at) where passage = 1 and start = 1;

create table anchor.pending_postings (
  workspace_id uuid not null,
  user_id uuid not null,
  first_address bigint not null,
  passages integer not null,
  term text collate "C" not null,
  corpus text collate "C" not null,
  audience text collate "C" not null,
  addresses bigint[] not null,
  traits integer[] not null,
  primary key (workspace_id, term, first_address)
) with (toast_tuple_target = 8160);
comment on table anchor.pending_postings is 'Recent writes, searchable as they are. Writers only insert here, so none waits for another.';

create table anchor.vocabulary (
  workspace_id uuid not null,
  user_id uuid not null,
  passages integer not null,
  term text collate "C" not null,
  corpus text collate "C" not null,
  audience text collate "C" not null,
  addresses bigint[] not null,
  traits integer[] not null,
  primary key (workspace_id, term, corpus, audience)
) with (fillfactor = 70);
comment on table anchor.vocabulary is 'How many passages have a term, and the newest postings, until they fill a block.';

create table anchor.postings (
  workspace_id uuid not null,
  user_id uuid not null,
  block bigint generated always as identity,
  lowest bigint not null,
  highest bigint not null,
  term text collate "C" not null,
  corpus text collate "C" not null,
  audience text collate "C" not null,
  addresses bigint[] not null,
  traits integer[] not null,
  primary key (workspace_id, term, corpus, audience, block)
) with (toast_tuple_target = 8160);
comment on table anchor.postings is 'Full blocks of postings. Only a removal changes one.';

alter table anchor.passages enable row level security, force row level security;
create policy scope on anchor.passages
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
alter table anchor.pending_postings enable row level security, force row level security;
create policy scope on anchor.pending_postings
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
alter table anchor.vocabulary enable row level security, force row level security;
create policy scope on anchor.vocabulary
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
alter table anchor.postings enable row level security, force row level security;
create policy scope on anchor.postings
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

alter table anchor.pending_postings alter addresses set storage external, alter traits set storage external;
