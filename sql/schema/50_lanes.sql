-- The lane of a memory, if any. The index needs it, which is why it stands here. What was derived from a named speaker
-- of an imported talk has that name as its title, and is not about the user.
create or replace function anchor._lane(
  type text, lane text, pinned boolean, canonical_key text, from_owner boolean, derived_from uuid, title text
) returns text
language sql immutable parallel safe
return case
  when canonical_key in ('persona', 'profile') and from_owner and derived_from is null then canonical_key
  when pinned then 'pinned'
  when lane is not null then case when lane = 'working' then lane end
  when derived_from is not null and title is not null then null
  when type = 'identity' then 'core'
  when type in ('goal', 'task') then 'working'
end;

create index entries_by_lane on anchor.entries
  (workspace_id, anchor._lane(type, lane, pinned, canonical_key, from_owner, derived_from, title), confirmed_at, document_id)
  where corpus = 'memory' and forgotten_at is null
    and anchor._lane(type, lane, pinned, canonical_key, from_owner, derived_from, title) is not null;

create index entries_for_guests on anchor.entries (workspace_id, importance desc, updated_at desc, document_id)
  where corpus = 'memory' and forgotten_at is null and (shared or audience <> 'owner');

create table anchor.edges (
  workspace_id uuid not null,
  user_id uuid not null,
  entry_id uuid not null,
  source text collate "C" not null,
  relation text collate "C" not null,
  target text collate "C" not null,
  source_name text not null,
  target_name text not null,
  primary key (workspace_id, entry_id, target, relation, source),
  foreign key (workspace_id, entry_id) references anchor.entries on delete cascade
);
comment on table anchor.edges is 'What each memory says of entities. Like the passages, it is an index that a trigger keeps.';
comment on column anchor.edges.source is 'A name in lower case, or for the speaker @owner or @ and a sender.';

-- The predicate keeps lookups by entry off this index, as with entries_by_position.
create index edges_by_source on anchor.edges (workspace_id, source, relation) where source is not null;

alter table anchor.edges enable row level security, force row level security;
create policy scope on anchor.edges
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create table anchor.settled_insights (
  workspace_id uuid not null default anchor._workspace(),
  user_id uuid not null default anchor._user(),
  id uuid not null,
  at timestamptz not null default now(),
  primary key (workspace_id, id)
);
comment on table anchor.settled_insights is 'The insights that were accepted or dismissed. Insights themselves are computed when asked for.';

alter table anchor.settled_insights enable row level security, force row level security;
create policy scope on anchor.settled_insights
  using (workspace_id = (select anchor._workspace()) and user_id = (select anchor._user()));

create type anchor.insight as (id uuid, kind text, text text, action text, at timestamptz, sources jsonb);

-- What a memory holds of some matter: the target of an edge, or its whole text.
create type anchor._claim as (id uuid, target text, content text);
