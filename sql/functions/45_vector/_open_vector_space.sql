-- The number of a model's space. A new one starts with every live entry in its queue.
create or replace function anchor._open_vector_space(model text, dimensions integer) returns integer
language plpgsql volatile as $$
declare
  v_workspace uuid := anchor._scope();
  v_space anchor.vector_spaces;
begin
  perform anchor._within('the number of dimensions', dimensions, 4000);
  if to_regclass('anchor.vectors') is null then
    perform anchor._create_vectors();
  end if;
  select s.* into v_space from anchor.vector_spaces as s
  where (s.workspace_id, s.model, s.dimensions) = (v_workspace, _open_vector_space.model, _open_vector_space.dimensions);

  if not found then
    -- Waits for writes in flight, which saw no space to queue for.
    perform anchor._lock_workspace(true);
    insert into anchor.vector_spaces (model, dimensions) values (model, dimensions)
    on conflict do nothing returning * into v_space;
    if not found then
      return anchor._open_vector_space(model, dimensions);
    end if;
    insert into anchor.vector_queue (workspace_id, user_id, document_id, position, space)
    select e.workspace_id, e.user_id, e.document_id, e.position, v_space.space
    from anchor.entries as e
    where e.workspace_id = v_workspace and e.forgotten_at is null
    order by e.corpus <> 'sessions', e.at;
  elsif v_space.used_on < current_date then
    perform anchor._lock_workspace(true);
    update anchor.vector_spaces as s set used_on = current_date
    where s.workspace_id = v_workspace and s.space = v_space.space;
    delete from anchor.vector_spaces as s where s.workspace_id = v_workspace and s.used_on < current_date - 30;
  end if;
  return v_space.space;
end
$$;
