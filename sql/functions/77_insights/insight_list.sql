create or replace function anchor.insight_list(kind text default null, "limit" integer default 50) returns setof anchor.insight
language plpgsql stable set search_path = '' set jit = off as $$
declare
  v_kinds constant text[] := '{upcoming,contradiction,stale,duplicate}';
begin
  if kind <> all (v_kinds) or ("limit" between 1 and 1000) is not true then
    perform anchor._refuse('invalid_input', 'the kind or the limit is wrong', 'Use upcoming, contradiction, stale or duplicate, and 1 to 1,000.');
  end if;
  return query select * from anchor._insights(null, case when kind is null then v_kinds else array[kind] end, "limit");
end
$$;

comment on function anchor.insight_list is
'What needs a look among the caller''s own memories: dates within a week, contradictions, stale tasks and duplicates, in
that order. action says what insight_accept would do.';
