-- Runs before any revision, in the same transaction.

-- A second upgrade waits for the lock, and must then see what the first one committed.
set transaction isolation level read committed;
set local statement_timeout = 0;

do $$
begin
  perform pg_advisory_xact_lock(hashtextextended('anchor upgrade', 0));
  if current_setting('server_version_num')::integer < 150000 then
    raise exception 'Anchor needs PostgreSQL 15 or later, and this is %', current_setting('server_version')
      using errcode = 'AN008', hint = 'Upgrade the server.';
  end if;
  if current_setting('server_encoding') <> 'UTF8' then
    raise exception 'Anchor needs a UTF8 database, and "%" is %',
      current_database(), current_setting('server_encoding')
      using errcode = 'AN008', hint = 'Make one with: createdb --encoding=UTF8 --template=template0 NAME';
  end if;
  -- "if not exists" would demand the right to create schemas even when an administrator has made ours.
  if not exists (select from pg_catalog.pg_namespace where nspname = 'anchor') then
    create schema anchor;
  end if;
end
$$;
