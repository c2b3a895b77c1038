-- The exchange around a message: a person's turn, and the replies up to the next one.
create or replace function anchor._exchange(document_id integer, "position" integer) returns setof anchor.entries
language sql stable as $$
  with bounds as materialized (
    select coalesce((
      select e.position from anchor.entries as e
      where e.workspace_id = anchor._scope() and e.document_id = _exchange.document_id
        and e.position between _exchange.position - 50 and _exchange.position and e.role = 'user'
      order by e.position desc limit 1
    ), _exchange.position) as first,
    coalesce((
      select e.position - 1 from anchor.entries as e
      where e.workspace_id = anchor._scope() and e.document_id = _exchange.document_id
        and e.position between _exchange.position + 1 and _exchange.position + 50 and e.role = 'user'
      order by e.position limit 1
    ), _exchange.position + 50) as last
  )
  select e.* from anchor.entries as e
  where e.workspace_id = anchor._scope() and e.document_id = _exchange.document_id and e.corpus = 'sessions'
    and e.position between (select b.first from bounds as b) and (select b.last from bounds as b)
$$;
