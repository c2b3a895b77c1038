create or replace function anchor._create_vectors() returns void
language plpgsql volatile set search_path = '' as $$
begin
  if not anchor._use_pgvector() then
    raise exception 'this database has no pgvector 0.8 or later'
      using errcode = 'AN008', hint = 'Have an administrator run: create extension vector;';
  end if;
  perform pg_advisory_xact_lock(hashtextextended('anchor vectors', 0));
  create table anchor.vectors (
    workspace_id uuid not null default anchor._workspace(),
    user_id uuid not null default anchor._user(),
    document_id integer not null,
    position integer not null,
    space integer not null,
    passage integer not null,
    shuffle integer not null,
    corpus text collate "C" not null,
    audience text collate "C" not null,
    embedding halfvec not null,
    primary key (workspace_id, document_id, position, space, passage)
  ) with (parallel_workers = 0);  -- A parallel index build needs more shared memory than a container has.
  comment on table anchor.vectors is 'A unit vector for each passage of a live entry.';
  comment on column anchor.vectors.audience is 'As in passages: * when the entry is shared.';
  comment on column anchor.vectors.shuffle is 'A hash, in whose order any first rows are a fair sample.';
  alter table anchor.vectors alter embedding set storage main;
  -- A small corpus or audience is scanned exactly, however large the rest.
  create index vectors_by_corpus on anchor.vectors (space, corpus, shuffle) include (workspace_id, user_id);
  create index vectors_by_audience on anchor.vectors (space, audience, corpus, shuffle) include (workspace_id, user_id);
  alter table anchor.vectors enable row level security, force row level security;
  create policy scope on anchor.vectors
    using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));
  create policy dump on anchor.vectors for select using (anchor._is_dump());
exception when duplicate_table then
  null;  -- Whoever held the lock made it.
end
$$;
