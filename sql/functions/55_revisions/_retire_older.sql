-- A new home, car or employer ends the memories that name an earlier one, whatever key they were stored under.
create or replace function anchor._retire_older(fresh anchor.entries) returns void
language plpgsql volatile as $$
declare
  v_fact record;
begin
  for v_fact in select f.* from anchor._changeable_fact(fresh.content, null) as f where fresh.title is null loop
    update anchor.entries as old set expires_at = fresh.at
    where old.workspace_id = fresh.workspace_id and old.id = any (array(
      select e.id
      from anchor._entries_with_terms(anchor._terms(array_to_string(v_fact.cues, ' ')), 1, '{memory}') as place, lateral (
        select e.* from anchor.entries as e
        where e.workspace_id = fresh.workspace_id and e.document_id = place.document_id and e.position = place.position
          and e.audience = fresh.audience and (e.from_owner and fresh.from_owner or e.sender = fresh.sender)
          and e.confirmed_at <= fresh.at and e.expires_at is null and not e.pinned and (e.derived_from is null or e.title is null)
          and length(e.content) <= 100 and e.content collate "C" ~* '^(i|we|now|the|user|owner|lives|drives|works)\M'
        offset 0
      ) as e, anchor._changeable_fact(e.content, e.title) as f
      where f.key = v_fact.key and not f.terms && v_fact.terms
    ));
  end loop;
end
$$;
