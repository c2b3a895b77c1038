-- The part of AnchorClaw 0.1.5's layout that the importer reads, with a little of everything in it.
create type item_status as enum ('active', 'superseded', 'archived', 'deleted', 'pending_review');
create type item_type as enum ('fact', 'note', 'profile', 'config', 'skill', 'automation', 'summary');
create table user_identities (user_id uuid, channel text, external_id text);
create table workspaces (id uuid, user_id uuid, name text, metadata jsonb default '{}', created_at timestamptz default now());
create table memory_items (
  id uuid primary key default gen_random_uuid(), workspace_id uuid default md5('home')::uuid,
  type item_type default 'note', namespace text default 'default', status item_status default 'active',
  title text, content text not null, canonical_key text, tags text[] default '{}', importance smallint default 50,
  version integer default 1, valid_until timestamptz, expires_at timestamptz, deleted_at timestamptz,
  created_at timestamptz default '2026-01-01Z', updated_at timestamptz default '2026-01-01Z',
  search_vector tsvector generated always as (to_tsvector('simple', content)) stored
);
create table memory_audit_log (
  id uuid default gen_random_uuid(), item_id uuid, operation text, before jsonb, after jsonb, created_at timestamptz
);
create table memory_events (workspace_id uuid, event_type text, content text, metadata jsonb, created_at timestamptz default now());
create table memory_daily_entries (workspace_id uuid, logical_date date, path text, content text);

insert into user_identities values (md5('ana')::uuid, 'anchorclaw-config', 'ana');
insert into workspaces (id, user_id, name, metadata)
select md5(name)::uuid, md5('ana')::uuid, name, jsonb_build_object('agent_id', name) from unnest('{home,shop}'::text[]) as name;

insert into memory_items (id, type, title, content, canonical_key, tags, importance, version, updated_at)
values (md5('car')::uuid, 'fact', 'I drive a Kia', 'I drive a Kia', 'car', '{wheels}', 80, 2, '2026-03-01Z');
insert into memory_audit_log (item_id, operation, before, after, created_at) values
  (md5('car')::uuid, 'insert', null, '{"content": "I drive a Fiat"}', '2026-01-01Z'),
  (md5('car')::uuid, 'update',
    '{"type": "fact", "status": "active", "title": "I drive a Fiat", "content": "I drive a Fiat", "tags": [], "version": 1, "updated_at": "2026-01-01T00:00:00.000Z"}',
    '{"content": "I drive a Kia"}', '2026-03-01Z'),
  (md5('bees')::uuid, 'update', '{"type": "note", "content": "I keep wasps", "updated_at": "2026-01-01T00:00:00.000Z"}',
    '{"content": "I keep bees in Ghent"}', '2026-01-02Z');
insert into memory_items (id, content, canonical_key, status, deleted_at, updated_at)
values (md5('bees')::uuid, 'I keep bees in Ghent', 'car', 'deleted', '2026-02-01Z', '2026-02-01Z');
insert into memory_items (title, content, canonical_key, status) values
  (null, 'The car needs tyres', 'car', 'active'), ('Food > Likes', 'Figs', null, 'active'), (null, 'Figs', null, 'deleted'),
  (null, 'The old boat', null, 'archived'), (null, repeat('A long saga. ', 9000), null, 'active'),
  (null, 'Log in at postgresql://ana:' || 'hunter2hunter2@db.example.com/x', null, 'active');
insert into memory_items (workspace_id, content) values (md5('shop')::uuid, 'The till is short');
insert into memory_daily_entries values (md5('home')::uuid, '2026-01-05', 'memory/2026-01-05.md', E'# 2026-01-05\n- Oiled the bike');
insert into memory_events values (md5('home')::uuid, 'import', '- Painted the shed', '{"legacy_file": "memory/2025-12-01.md"}');
