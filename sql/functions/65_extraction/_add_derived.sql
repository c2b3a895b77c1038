-- Stores the first memory of a slot, under the slot's first free id, so that deriving it again gives the same one.
-- An ending that arrived before it waits as evidence under that id.
create or replace function anchor._add_derived(fresh anchor.entries, said anchor.evidence) returns uuid
language plpgsql volatile as $$
begin
  fresh.id := said.slot;
  while exists (select from anchor.entries as e where e.workspace_id = said.workspace_id and e.id = fresh.id) loop
    fresh.id := anchor._digest(fresh.id::text);
  end loop;
  delete from anchor.evidence as v
  where v.workspace_id = said.workspace_id and v.memory_id = fresh.id
    and (v.action = 'expire' and v.said_at > fresh.at and said.terms @> v.terms) is not true;
  select min(v.said_at), nextval('anchor.document_ids') into fresh.expires_at, fresh.document_id
  from anchor.evidence as v
  where v.workspace_id = said.workspace_id and v.memory_id = fresh.id;
  insert into anchor.entries select (fresh).*;
  return fresh.id;
end
$$;
