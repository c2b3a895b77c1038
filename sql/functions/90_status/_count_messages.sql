-- The messages that the caller can read. The index keeps that count by audience, though not by session.
create or replace function anchor._count_messages() returns bigint
language sql stable as $$
  select case
    when anchor._caller() ?| '{visibleSessions,onlyAgent}' then (select count(*) from anchor._visible as v where v.corpus = 'sessions')
    else (
      select coalesce(sum(marks.sign * l.passages), 0)
      from (values ('#', '$', 1), ('+', '+!', -1)) as marks (first, after, sign), lateral (
        select l.passages from anchor._open_lists as l
        where l.workspace_id = (select anchor._scope()) and l.term >= marks.first and l.term < marks.after and l.corpus = 'sessions'
          and (anchor._reads_all() or l.audience = any (anchor._audiences() || '{*}'))
        offset 0
      ) as l
    )
  end
$$;
