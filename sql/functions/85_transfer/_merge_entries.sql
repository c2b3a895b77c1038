-- An arrival has a document_id only if it belongs to a session or a note.
create or replace function anchor._merge_entries(arrivals anchor.entries[], inout state jsonb)
language plpgsql volatile as $$
declare
  v_floor integer := state -> 'floor';
  v_new anchor.entries[] := '{}';
  v_gone anchor.entries[] := '{}';
  v_ids uuid[] := '{}';
  v_renamed jsonb := '{}';
  v_forgotten integer := 0;
  v_arrival anchor.entries;
  v_here anchor.entries;
  v_id uuid;
begin
  foreach v_arrival in array arrivals loop
    v_id := v_arrival.id;
    v_arrival.head_id := coalesce((v_renamed ->> v_arrival.head_id::text)::uuid, v_arrival.head_id);
    if v_arrival.corpus <> 'sessions' then
      v_arrival.fingerprint := coalesce(v_arrival.fingerprint, anchor._fingerprint(v_arrival.content));
    end if;
    loop
      v_here := anchor._entry(anchor._counterpart(v_arrival, v_floor));
      -- What one side wrote after the other forgot it is an entry of its own.
      exit when (v_arrival.document_id is null and v_arrival.fingerprint <> v_here.fingerprint
        and (v_arrival.updated_at > v_here.forgotten_at or v_here.updated_at > v_arrival.forgotten_at)) is not true;
      v_arrival.id := anchor._digest(concat(v_arrival.id, v_arrival.fingerprint));
    end loop;
    v_arrival.id := coalesce(v_here.id, v_arrival.id);

    if v_here.id is null then
      v_new := v_new || v_arrival;
    elsif v_arrival.forgotten_at is null and v_here.forgotten_at is null and anchor._merge_text(v_here, v_arrival) then
      v_ids := v_ids || v_here.id;
    end if;
    if v_arrival.forgotten_at is not null and v_arrival.document_id is not null then
      v_gone := v_gone || v_arrival;
    elsif v_arrival.forgotten_at is not null then
      -- At once, since a later arrival may have taken over its key.
      v_forgotten := v_forgotten + anchor._forget_as_there(array[v_arrival], v_floor);
    end if;
    v_arrival.id := coalesce(case when v_arrival.head_id is null then v_here.head_id end, v_arrival.id);
    if v_arrival.id <> v_id then
      v_renamed := v_renamed || jsonb_build_object(v_id, v_arrival.id);
    end if;
  end loop;

  v_ids := anchor._add_entries(v_new) || v_ids;
  v_forgotten := v_forgotten + anchor._forget_as_there(v_gone, v_floor) + anchor._forget_as_here(v_ids);
  state := state || jsonb_build_object(
    'renamed', (state -> 'renamed') || v_renamed,
    'stored', (state -> 'stored')::integer + cardinality(v_ids),
    'skipped', (state -> 'skipped')::integer + cardinality(arrivals) - cardinality(v_ids),
    'forgotten', (state -> 'forgotten')::integer + v_forgotten
  );
end
$$;
