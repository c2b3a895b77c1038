-- The decisions, goals and tasks that still hold, of a session's last 500 messages between two times. Newest first.
create or replace function anchor._arc(document integer, since timestamptz, until timestamptz)
returns setof anchor._own_memories
language sql stable as $$
  select m.*
  from (
    select distinct v.memory_id
    from (
      select s.id, s.at from anchor._visible as s where s.document_id = document order by s.position desc limit 500
    ) as said, lateral (
      select v.memory_id from anchor.evidence as v where v.workspace_id = (select anchor._scope()) and v.message = said.id offset 0
    ) as v
    where said.at between since and until
  ) as backed, lateral (select m.* from anchor._own_memories as m where m.id = backed.memory_id offset 0) as m
  where m.type in ('decision', 'goal', 'task')
  order by m.at desc, m.document_id desc
$$;
