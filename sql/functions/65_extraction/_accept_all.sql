-- Applies proposals in order and counts the rejected. It holds the workspace alone: a statement then meets neither a
-- store under the same key nor a forgetting. Returns how many changed something.
create or replace function anchor._accept_all(proposals anchor._proposal[], extractor text, alone boolean default true) returns integer
language plpgsql volatile as $$
declare
  v_outcomes text[];
  v_reasons text[];
begin
  if proposals = '{}' then
    return 0;
  end if;
  perform anchor._lock_workspace(alone);
  for i in 1..cardinality(proposals) loop
    v_outcomes[i] := anchor._accept(proposals[i], extractor);
  end loop;
  perform anchor._retire_older(e) from anchor.entries as e
  where e.workspace_id = anchor._workspace() and e.forgotten_at is null and e.expires_at is null and e.id = any (array(
    select v.memory_id from generate_subscripts(proposals, 1) as i, lateral (
      select v.memory_id from anchor.evidence as v
      where v.workspace_id = anchor._workspace() and v.message = (proposals[i]).message and v.slot is not null
      offset 0
    ) as v
    where v_outcomes[i] in ('add', 'supersede') and (proposals[i]).key in ('home', 'car', 'employer')
  ));
  v_reasons := array(select substr(o, 9) from unnest(v_outcomes) as o where o like 'reject: %');
  if v_reasons <> '{}' then
    insert into anchor.activity (kind, count, skips) values ('extraction', 0, anchor._tally(v_reasons, cardinality(v_reasons)));
  end if;
  return (select count(*) from unnest(v_outcomes) as o where o in ('add', 'update', 'supersede', 'expire'));
end
$$;
