create or replace function anchor._settle(id uuid, action text) returns anchor.insight
language plpgsql volatile as $$
declare
  v_insight anchor.insight;
begin
  perform anchor._begin_write();
  select * into v_insight from anchor._insights(null, '{upcoming,contradiction,stale,duplicate}', 1, id) as i where i.id = _settle.id;
  insert into anchor.settled_insights (id) select v_insight.id where v_insight.id is not null on conflict do nothing;
  if not found then
    perform anchor._refuse('not_found', format('no open insight has the id %s', id), 'It may be settled already. insight_list has the open ones.');
  end if;
  insert into anchor.audit (entry_id, action, actor, after) values (
    (v_insight.sources -> 0 ->> 'id')::uuid, action, coalesce(anchor._caller() ->> 'sender', anchor._audience()),
    jsonb_build_object('insight', id, 'kind', v_insight.kind)
  );
  return v_insight;
end
$$;
