-- Judges one proposal and applies it. Returns the action, null when there was nothing to do, or "reject: " and why.
-- The memory takes its audience and speaker from the message, never from the extractor.
create or replace function anchor._accept(p anchor._proposal, extractor text) returns text
language plpgsql volatile as $$
declare
  v_message anchor.entries;
  v_fresh anchor.entries;
  v_head anchor.entries;
  v_said anchor.evidence;
  v_objection text;
begin
  select e.* into v_message from anchor.entries as e where e.workspace_id = anchor._scope() and e.id = p.message;
  v_objection := anchor._objection(p, v_message);
  if v_objection is not null then
    return 'reject: ' || v_objection;
  end if;
  v_fresh := anchor._as_memory(p, v_message);
  v_said := anchor._as_evidence(p, v_message, extractor);
  if exists (
    select from anchor.evidence as v
    where v.workspace_id = v_said.workspace_id and v.message = p.message and v.slot is not null
      and int4range(v.start, v.start + v.length) && int4range(v_said.start, v_said.start + v_said.length)
      and (v.slot = v_said.slot or v.extractor <> _accept.extractor and v.action <> 'expire')
  ) then
    return null;
  end if;

  -- The slot's memory may since have taken another key, or have been forgotten.
  select e.* into v_head from anchor.entries as e
  where e.workspace_id = v_said.workspace_id and coalesce(e.forgotten_at >= v_fresh.at, true) and e.id = any (array(
    select v.memory_id from anchor.evidence as v where v.workspace_id = v_said.workspace_id and v.slot = v_said.slot
    union
    select k.id from anchor.entries as k
    where k.workspace_id = v_said.workspace_id and k.canonical_key = v_fresh.canonical_key and k.audience = v_fresh.audience
      and k.forgotten_at is null
  ))
  order by e.forgotten_at is null, e.confirmed_at desc
  limit 1;

  if v_head.forgotten_at is not null then
    return 'reject: forgotten';
  elsif v_head.id is not null then
    v_said.action := anchor._revise(v_head, v_fresh, v_said, coalesce(p.ends, false));
  elsif p.ends then
    -- What it ends may yet arrive, in an older transcript.
    select 'expire', v_said.slot into v_said.action, v_head.id
    where not exists (select from anchor.entries as e where e.workspace_id = v_said.workspace_id and e.id = v_said.slot);
  else
    select 'add', anchor._add_derived(v_fresh, v_said) into v_said.action, v_head.id;
  end if;
  if v_said.action is not null then
    v_said.memory_id := v_head.id;
    insert into anchor.evidence select (v_said).* on conflict do nothing;
  end if;
  return case when v_head.corpus is not null or v_said.action = 'add' then v_said.action end;
end
$$;
