-- What is worth a look among the caller's own memories, or among some of them. Of a pair, newer is the later one.
create or replace function anchor._findings(among uuid[]) returns table (kind text, older uuid, newer uuid, day date)
language plpgsql stable set work_mem = '64MB' set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
  v_today date := anchor._now() at time zone anchor._time_zone();
  v_fresh timestamptz := anchor._fresh_since();
  -- Reading dates is slow, so only a text that may name one of the next days is read.
  v_hints text[] := '{%/%,%._.%,%.__.%}'::text[]
    || array[to_char(v_today, '%mon%'), to_char(v_today + 7, '%mon%'), to_char(v_today, '%-MM-%'), to_char(v_today + 7, '%-MM-%')];
  v_soon text := (
    select string_agg(format('%1$s\w*\.? %2$s(?!\d)|\m%2$s(\w\w)? (of )?%1$s|-%3$s|\m0?%2$s[./]\d|/0?%2$s/',
      to_char(d, 'mon'), to_char(d, 'FMDD'), to_char(d, 'MM-DD')), '|')
    from generate_series(v_today, v_today + 7, '1 day') as d
  );
begin
  return query
  with own as materialized (
    select m.id, m.at, m.document_id, m.confirmed_at, m.type, m.dates, m.title, m.content, m.gist, m.sender, m.source
    from (
      select m.* from anchor._own_memories as m where among is null
      union all
      select m.* from unnest(among) as wanted (id), lateral (select m.* from anchor._own_memories as m where m.id = wanted.id offset 0) as m
    ) as m
    where m.audience = (select anchor._audience()) and octet_length(m.content) <= 500
  ),
  claims as (
    select concat(o.sender, E'\n', o.title, E'\n', o.gist) collate "C" as matter, null as target, o.id, o.at, o.document_id, o.content
    from own as o
    union all
    select e.source || ' ' || e.relation, e.target, o.id, o.at, o.document_id, null
    from own as o, lateral (
      select e.* from anchor.edges as e where e.workspace_id = (select anchor._workspace()) and e.entry_id = o.id offset 0
    ) as e
    where e.relation in ('lives in', 'works at', 'married to', 'wife', 'husband', 'mother', 'father', 'boss')
  ),
  rivals as (
    select (array_agg((c.id, c.target, c.content)::anchor._claim order by c.at desc, c.document_id desc))[:4] as claims
    from claims as c group by c.matter having count(*) > 1
  ),
  pairs as (
    select b.id as older, a.id as newer, case
      when a.target is null then case when anchor._is_negative(a.content) = anchor._is_negative(b.content) then 'duplicate' else 'contradiction' end
      when strpos(a.target, b.target) + strpos(b.target, a.target) = 0 then 'contradiction'
    end as kind
    from rivals as r, unnest(r.claims) with ordinality as a, unnest(r.claims) with ordinality as b
    where a.ordinality < b.ordinality and a.id <> b.id
  )
  select distinct p.kind, p.older, p.newer, null::date from pairs as p where p.kind is not null
  union all
  select 'stale', o.id, null, (o.confirmed_at at time zone anchor._time_zone())::date
  from own as o
  where o.type = 'task' and o.confirmed_at < v_fresh and (v_today <= any (o.dates)) is not true
  union all
  select 'upcoming', o.id, null, d.day
  from own as o, lateral (
    select coalesce(
      (select min(d) from unnest(o.dates) as d where d between v_today and v_today + 7),
      anchor._coming_date(o.content, (o.at at time zone anchor._time_zone())::date, v_today)
    ) offset 0
  ) as d (day)
  where o.type <> 'episode' and d.day is not null and (
    o.dates <> '{}' or lower(o.content collate "C") like any (v_hints) and lower(o.content collate "C") ~ v_soon
    -- An imported "tomorrow" was written on an unknown day.
    or o.at > v_fresh and o.source is null and o.content like any ('{%day%,%morrow%}')
      and o.content collate "C" ~* 'tomorrow|(by|before|on|next|this) [a-z]+day\M'
  );
end
$$;
