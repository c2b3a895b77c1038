create or replace function anchor.wiki_list(
  topic text default null, tag text default null, lookup text default null, drafts boolean default false,
  after uuid default null, "limit" integer default 200
) returns setof anchor._articles
language plpgsql stable set search_path = '' set plan_cache_mode = force_custom_plan as $$
#variable_conflict use_variable
declare
  v_under text := case when topic is null then 'wiki/' else anchor._topic_path(topic) end;
  v_after text := (select a.target from anchor._articles as a where a.id = after);
  v_id uuid;
begin
  if lookup is not null then
    v_id := (select r.id from anchor._resolve(lookup) as r limit 1);
    return query select a.* from anchor._articles as a where a.id = v_id;
    return;
  end if;
  return query
  select a.* from anchor._articles as a
  where (a.status = 'draft') = coalesce(drafts, false) and starts_with(a.target, v_under) and (tag is null or tag = any (a.tags))
    and (v_after is null or (a.target, a.id) > (v_after, after))
  order by a.target, a.id
  limit least("limit", 1000);
end
$$;

comment on function anchor.wiki_list is
'The articles, or the drafts, in and under a topic, by path; or the one that lookup names. Pass the last id as after for the next page.';
