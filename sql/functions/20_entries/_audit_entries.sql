create or replace function anchor._audit_entries() returns trigger
language plpgsql volatile as $$
declare
  v_actor text := coalesce(anchor._caller() ->> 'sender', anchor._audience());
begin
  if tg_op = 'INSERT' then
    -- Messages are their own record, so a batch of them is audited as one row. History is told by its head's rows.
    insert into anchor.audit (workspace_id, user_id, entry_id, action, actor, after)
    select n.workspace_id, n.user_id, n.id, 'insert', v_actor, anchor._audit_image(to_jsonb(n))
    from new_rows as n
    where n.corpus not in ('sessions', 'history')
    union all
    select n.workspace_id, n.user_id, (array_agg(n.id))[1], 'capture', v_actor,
      jsonb_build_object('messages', count(*), 'first_line', min(n.first_line), 'last_line', max(n.last_line))
    from new_rows as n
    where n.corpus = 'sessions'
    group by n.workspace_id, n.user_id, n.document_id;
  elsif tg_op = 'DELETE' then
    insert into anchor.audit (workspace_id, user_id, entry_id, action, actor, before)
    select o.workspace_id, o.user_id, o.id, 'delete', v_actor, anchor._audit_image(to_jsonb(o))
    from old_rows as o
    where o.head_id is null or exists (select from anchor.entries as e where e.workspace_id = o.workspace_id and e.id = o.head_id);
  else
    -- Paired by grouping: a cached join plan over transition tables can turn quadratic.
    insert into anchor.audit (workspace_id, user_id, entry_id, action, actor, before, after)
    select pair.workspace_id, pair.user_id, pair.id,
      case
        when not pair.after ? 'content' then 'purge'
        when pair.after ? 'forgotten_at' and not pair.before ? 'forgotten_at' then 'forget'
        when pair.before ? 'forgotten_at' and not pair.after ? 'forgotten_at' then 'restore'
        else 'update'
      end,
      v_actor,
      case when pair.after ? 'content' then pair.before else anchor._redacted(pair.before) end,
      case when pair.after ? 'content' then pair.after else anchor._redacted(pair.after) end
    from (
      select side.workspace_id, side.user_id, side.id,
        (array_agg(side.image) filter (where not side.is_new))[1] as before,
        (array_agg(side.image) filter (where side.is_new))[1] as after
      from (
        select o.workspace_id, o.user_id, o.id, false as is_new, anchor._audit_image(to_jsonb(o)) as image from old_rows as o
        union all
        select n.workspace_id, n.user_id, n.id, true, anchor._audit_image(to_jsonb(n)) from new_rows as n
      ) as side
      group by side.workspace_id, side.user_id, side.id
    ) as pair
    where pair.before <> pair.after
      and (pair.before ->> 'corpus' <> 'history' or pair.before -> 'content' <> pair.after -> 'content');
  end if;
  return null;
end
$$;

create or replace trigger audit_inserts after insert on anchor.entries
referencing new table as new_rows for each statement execute function anchor._audit_entries();

create or replace trigger audit_updates after update on anchor.entries
referencing old table as old_rows new table as new_rows for each statement execute function anchor._audit_entries();

create or replace trigger audit_deletes after delete on anchor.entries
referencing old table as old_rows for each statement execute function anchor._audit_entries();
