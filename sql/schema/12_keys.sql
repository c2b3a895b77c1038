create table anchor.keys (
  user_id uuid not null default anchor._user(),
  id uuid not null default gen_random_uuid(),
  created_at timestamptz not null default now(),
  expires_at timestamptz,
  revoked_at timestamptz,
  digest text collate "C" not null,
  user_name text not null,
  name text,
  permission text not null check (permission in ('read', 'write', 'admin')),
  workspaces text[] not null,
  scopes text[],
  primary key (user_id, digest)
);
comment on table anchor.keys is 'The keys to a user''s workspaces. A key begins with the user''s id, which is how its row is found.';
comment on column anchor.keys.digest is 'The key''s SHA-256, in hex. The key itself is not kept.';
comment on column anchor.keys.workspaces is 'Names, or * for all. The first is the default.';
comment on column anchor.keys.scopes is 'Null for a key that no scopes limit.';

alter table anchor.keys enable row level security, force row level security;
create policy scope on anchor.keys using (user_id = (select anchor._user()));

create table anchor.sign_ins (
  user_id uuid not null default anchor._user(),
  expires_at timestamptz not null,
  digest text collate "C" not null,
  key_digest text collate "C" not null,
  primary key (user_id, digest)
);
comment on table anchor.sign_ins is 'The browsers that are signed in to a server''s console, by the SHA-256 of their cookies.';

alter table anchor.sign_ins enable row level security, force row level security;
create policy scope on anchor.sign_ins using (user_id = (select anchor._user()));
