-- Applies earlier forgettings to entries that have just arrived: a backlog, an import, the turn that asked to forget.
create or replace function anchor._withdraw_arrivals(path text, ids uuid[], earliest timestamptz) returns void
language plpgsql volatile set plan_cache_mode = force_custom_plan as $$
declare
  v_workspace uuid := anchor._scope();
  v_due record;
begin
  for v_due in
    with acts as materialized (
      select f.* from anchor.forgettings as f where f.workspace_id = v_workspace and f.at > earliest - interval '10 minutes'
    ),
    due as (
      select x.forgetting, x.entry_id
      from anchor._echoes(array(select a.id from acts as a where a.memory_id is not null), ids) as x
      where exists (select from acts as a where a.memory_id is not null)
      union
      select a.id, e.id
      from acts as a
      join anchor.entries as e on e.at <= a.at and (a.everything or a.path = _withdraw_arrivals.path or a.sender = e.sender)
      where e.workspace_id = v_workspace and e.id = any (ids) and e.corpus = 'sessions'
      union
      select e.forgetting, message
      from anchor.turns as t
      join anchor.entries as e on e.workspace_id = t.workspace_id and e.id = t.entry_id and e.forgetting is not null
      cross join anchor._turn_messages(t) as message
      where t.workspace_id = v_workspace and t.path = _withdraw_arrivals.path and t.at > earliest - interval '1 hour'
    )
    select f as act, d.ids
    from (select d.forgetting, array_agg(d.entry_id) as ids from due as d group by d.forgetting) as d
    join anchor.forgettings as f on f.workspace_id = v_workspace and f.id = d.forgetting
    order by f.at
  loop
    perform anchor._withdraw(v_due.act, v_due.ids);
  end loop;
end
$$;
