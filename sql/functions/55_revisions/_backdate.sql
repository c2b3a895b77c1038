-- Fits a statement that arrives late into a memory's history. The head keeps its text.
create or replace function anchor._backdate(head anchor.entries, fresh anchor.entries, said anchor.evidence) returns text
language plpgsql volatile as $$
declare
  v_then anchor.entries;
  v_next anchor.entries;
  v_resumes timestamptz;
begin
  select e.* into v_then from anchor._chain(head) as e where e.at <= fresh.at order by e.at desc, e.id = head.id desc, e.version desc limit 1;
  if v_then.id is not null and anchor._bears_out(v_then, said) then
    return 'noop';
  end if;
  select e.* into v_next from anchor._chain(head) as e where e.at > fresh.at order by e.at, e.version limit 1;

  -- What held then ends here. If it was said again afterwards, it begins anew.
  if v_then.id is not null then
    select min(v.said_at) into v_resumes from anchor.evidence as v
    where v.workspace_id = head.workspace_id and v.memory_id = head.id and v.said_at > fresh.at and v.action <> 'expire'
      and v.said_at < coalesce(v_next.at, 'infinity') and anchor._bears_out(v_then, v);
    v_resumes := coalesce(v_resumes, case when v_then.id = head.id then head.confirmed_at end);
    if v_resumes is not null then
      perform anchor._keep_version(v_then, fresh.at);
      v_next := v_then;
      v_next.at := v_resumes;
    end if;
    update anchor.entries as e
    set at = coalesce(v_resumes, e.at), expires_at = case when v_resumes is null then least(e.expires_at, fresh.at) else e.expires_at end
    where e.workspace_id = head.workspace_id and e.id = v_then.id;
  end if;

  if anchor._bears_out(v_next, said) then
    update anchor.entries as e set at = fresh.at where e.workspace_id = head.workspace_id and e.id = v_next.id;
    return 'noop';
  end if;
  fresh.head_id := head.id;
  fresh.version := 0;
  perform anchor._keep_version(fresh, v_next.at);
  return 'add';
end
$$;
