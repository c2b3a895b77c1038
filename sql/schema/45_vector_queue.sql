-- The vectors themselves need pgvector, which may come later, so anchor._create_vectors makes their table.
create table anchor.vector_spaces (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  used_on date not null default current_date,
  space integer not null generated always as identity,
  dimensions integer not null,
  model text not null,
  primary key (workspace_id, space),
  unique (workspace_id, model, dimensions)
);
comment on table anchor.vector_spaces is
'The embedding models that a workspace uses. Each has its own vectors, so clients that disagree do not undo each other.';

alter table anchor.vector_spaces enable row level security, force row level security;
create policy scope on anchor.vector_spaces
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.vector_queue (
  workspace_id uuid not null,
  user_id uuid not null,
  ticket bigint not null generated always as identity (cache 100),
  claimed_until timestamptz not null default '-infinity',
  document_id integer not null,
  position integer not null,
  space integer not null,
  attempts integer not null default 0,
  primary key (workspace_id, document_id, position, space)
);
comment on table anchor.vector_queue is 'Entries that wait to be embedded. It holds no text.';
comment on column anchor.vector_queue.ticket is 'New with each change of the entry, so a vector of older text is turned away.';

-- Newest first: a fresh write does not wait behind an import, nor behind a batch that has failed.
-- A space is one workspace's. With that as its prefix, the planner could take this index for look-ups by entry.
create index vector_queue_in_turn on anchor.vector_queue (space, attempts, ticket desc);

alter table anchor.vector_queue enable row level security, force row level security;
create policy scope on anchor.vector_queue
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
