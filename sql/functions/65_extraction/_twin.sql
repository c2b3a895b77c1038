-- The explicit memory that says what a derived one says and no more. One stored within minutes may be the agent's own
-- wording of it, so it may have a few other words, provided that they are not about something else in the message.
create or replace function anchor._twin(derived anchor.entries) returns uuid
language plpgsql stable as $$
declare
  v_turn tstzrange := tstzrange(derived.at - interval '1 minute', derived.confirmed_at + interval '10 minutes', '[]');
  v_said anchor.evidence;
  v_stored anchor.entries;
  v_terms text[];
  v_others text[];
begin
  select v.* into v_said from anchor.evidence as v
  where v.workspace_id = derived.workspace_id and v.memory_id = derived.id and v.message = derived.derived_from;
  for v_stored in
    select e.*
    from anchor._entries_with_terms(v_said.terms, cardinality(v_said.terms), '{memory}') as place, lateral (
      select e.* from anchor.entries as e
      where e.workspace_id = derived.workspace_id and e.document_id = place.document_id and e.position = place.position
      offset 0
    ) as e
    where e.derived_from is null and e.expires_at is null and e.audience = derived.audience and length(e.content) <= 300
      and (e.from_owner and derived.from_owner or e.sender = derived.sender)
      and (e.confirmed_at <@ v_turn or length(e.content) <= length(derived.content) + 20)
    order by e.confirmed_at desc
  loop
    continue when not anchor._bears_out(v_stored, v_said);
    v_terms := anchor._terms(v_stored.content);
    v_others := array(
      select unnest(v_terms) except select unnest(anchor._terms(concat_ws(' ', derived.title, derived.content, 'user owner')))
    );
    if v_stored.confirmed_at <@ v_turn then
      continue when cardinality(v_others) > 3 or v_others && (
        select anchor._terms(m.content) from anchor.entries as m where m.workspace_id = derived.workspace_id and m.id = v_said.message
      );
    else
      continue when v_others <> '{}' or derived.title is not null or not v_terms @> anchor._terms(derived.content);
    end if;
    return v_stored.id;
  end loop;
  return null;
end
$$;
