create or replace function anchor._forget_targets(lookup text, sessions text[], sender text) returns uuid[]
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  v_ids uuid[];
  v_readable bigint;
begin
  if lookup is null then
    return array(
      select r.id from anchor._readable as r
      where anchor._audience() in ('owner', r.audience)
        and (sessions = '{}' or r.document_id = any (array(select anchor._document_at(unnest(sessions)))))
        and (_forget_targets.sender is null or r.sender = _forget_targets.sender)
        -- One that waited in a spool spares what other machines have stored since.
        and ((select not anchor._caller() ? 'late') or r.at <= (select anchor._now()))
      order by r.head_id is not null
    );
  elsif (anchor._parse_lookup(lookup)).path = 'MEMORY.md' then
    perform anchor._refuse('invalid_input', 'MEMORY.md is only a view of the memories', 'Forget one by its id, or list candidates with query.');
  end if;

  select array_agg(r.id) filter (where anchor._audience() in ('owner', r.audience)), count(*) filter (where r.forgotten_at is null)
  into v_ids, v_readable
  from anchor._resolve(lookup) as r;
  if v_ids is null and v_readable > 0 then
    perform anchor._refuse('forbidden', 'this was shared with you, and is not yours to forget', 'Ask the owner, in private.');
  end if;
  return coalesce(v_ids, '{}');
end
$$;
