-- A trigger, so that edits by hand count too. The index lock is taken anyway, and going by it adds no way to deadlock.
create or replace function anchor._note_retraction() returns trigger
language plpgsql volatile as $$
declare
  v_workspaces uuid[];
begin
  if tg_op = 'DELETE' then
    v_workspaces := array(select distinct o.workspace_id from old_rows as o);
  else
    v_workspaces := array(
      select distinct lost.workspace_id from (
        select o.workspace_id, o.id, o.audience, o.shared from old_rows as o where o.forgotten_at is null
        except
        select n.workspace_id, n.id, n.audience, n.shared from new_rows as n where n.forgotten_at is null
      ) as lost
    );
  end if;
  if v_workspaces <> '{}' then
    perform pg_advisory_xact_lock(anchor._index_lock(w)) from unnest(v_workspaces) as w;
    update anchor.workspaces as w set retraction = gen_random_uuid() where w.workspace_id = any (v_workspaces);
  end if;
  return null;
end
$$;

create or replace trigger retractions_updated after update on anchor.entries
referencing old table as old_rows new table as new_rows for each statement execute function anchor._note_retraction();

create or replace trigger retractions_deleted after delete on anchor.entries
referencing old table as old_rows for each statement execute function anchor._note_retraction();
