-- The exchange during which something was stored or forgotten: the one with the first reply after that moment.
create or replace function anchor._turn_messages(turn anchor.turns) returns setof uuid
language sql stable as $$
  with reply as (
    select e.document_id, e.position
    from (
      select e.document_id, e.position, e.role, e.audience from anchor.entries as e
      where e.workspace_id = turn.workspace_id and e.document_id = anchor._document_at(turn.path)
        and e.position > turn.after_position and e.at >= turn.at
      order by e.position limit 50
    ) as e
    where e.role = 'assistant' and e.audience = turn.audience
    order by e.position limit 1
  ),
  exchange as (
    select x.id, x.at from reply as r, anchor._exchange(r.document_id, r.position) as x where x.audience = turn.audience
  )
  -- An exchange that began later is the next one: the linked turn failed or was not captured.
  select x.id from exchange as x where (select min(y.at) from exchange as y) <= turn.at + interval '5 seconds'
$$;
