create or replace function anchor.activity_list(days integer default 30)
returns table (day date, captured integer, recalls integer, injections integer)
language sql stable set search_path = '' set jit = off as $$
  select d.day, coalesce(a.captured, 0), a.recalls, a.injections
  from anchor._time_zone() as zone, generate_series(least(days, 90) - 1, 0, -1) as ago,
    lateral (select (now() at time zone zone)::date - ago) as d (day),
    lateral (
      select sum(a.count) filter (where a.kind = 'capture') as captured, count(*) filter (where a.kind = 'recall') as recalls,
        count(*) filter (where a.kind = 'recall' and a.count > 0) as injections
      from anchor.activity as a
      where a.workspace_id = (select anchor._scope()) and a.kind = any ('{capture,recall}')
        and a.at >= (select d.day::timestamp at time zone zone) and a.at < (select (d.day + 1)::timestamp at time zone zone)
    ) as a
  where (select anchor._reads_all())
  order by d.day
$$;

comment on function anchor.activity_list is
'For each of the last days (at most 90): the messages captured, the prompts for which memory was recalled, and those
that were given some. Only for the owner in private.';
