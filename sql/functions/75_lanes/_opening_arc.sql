-- The arc of the previous session, if this one has only just begun. After /new a session keeps its id, and nothing marks
-- where the previous one began, so its last day stands for it.
create or replace function anchor._opening_arc(live_path text, live_since timestamptz) returns setof anchor._own_memories
language plpgsql stable set enable_sort = off as $$
declare
  v_live integer := anchor._document_at(live_path);
  v_last anchor._visible;
begin
  if (select r.at from anchor._readable as r where r.document_id = v_live order by r.position desc limit 1) >= live_since then
    return;
  end if;
  select * into v_last from anchor._last_message(v_live, live_since);
  if found then
    return query select * from anchor._arc(
      v_last.document_id, case when v_last.document_id = v_live then v_last.at - interval '1 day' else '-infinity' end, v_last.at
    );
  end if;
end
$$;
