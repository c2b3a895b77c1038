-- Applies earlier forgettings to what has just been appended to a document, given as it was before:
-- a backlog, an import, the turn that asked to forget.
create or replace function anchor._withdraw_arrivals(document anchor.documents, earliest timestamptz) returns void
language plpgsql volatile set plan_cache_mode = force_generic_plan set jit = off as $$
declare
  v_workspace uuid := document.workspace_id;
  v_due record;
begin
  for v_due in
    with offered as (
      select x.forgetting, x.entry_id from anchor._late_echoes(document, earliest) as x
      union
      select f.id, e.id
      from anchor.forgettings as f, lateral (
        select e.id from anchor.entries as e
        where e.workspace_id = v_workspace and e.document_id = document.document_id and e.position > document.entry_count
          and e.corpus = 'sessions' and e.at <= f.at and (f.everything or f.path = document.path or f.sender = e.sender)
        offset 0
      ) as e
      where f.workspace_id = v_workspace and f.at >= earliest and (f.everything or f.path = document.path or f.sender is not null)
      union
      select e.forgetting, m.id
      from anchor.turns as t,
        lateral (select e.forgetting from anchor.entries as e where e.workspace_id = t.workspace_id and e.id = t.entry_id offset 0) as e,
        lateral (select anchor._turn_messages(t) where e.forgetting is not null) as m (id)
      where t.workspace_id = v_workspace and t.path = document.path and t.at > earliest - interval '1 hour'
    ),
    due as (
      select o.* from offered as o
      where (select e.forgotten_at is null from anchor.entries as e where e.workspace_id = v_workspace and e.id = o.entry_id)
    )
    select f as act, d.ids
    from (select d.forgetting, array_agg(d.entry_id) as ids from due as d group by d.forgetting) as d,
      lateral (select f from anchor.forgettings as f where f.workspace_id = v_workspace and f.id = d.forgetting offset 0) as a (f)
    order by (f).at
  loop
    perform anchor._withdraw(v_due.act, v_due.ids || array(select anchor._doubles(v_due.act, v_due.ids)));
  end loop;
end
$$;
