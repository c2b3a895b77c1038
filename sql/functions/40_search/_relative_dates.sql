-- The days that a lower-case text names from today: yesterday, last Tuesday, this month, three weeks ago.
create or replace function anchor._relative_dates(content text, today date) returns datemultirange
language plpgsql immutable strict parallel safe as $$
declare
  v_text text collate "C" := content;
begin
  return (
    select range_agg(span) from (
      select daterange(today - back, today - back + 1)
      from (values
        (0, 'today|tonight|this (morning|afternoon|evening)|heute|hoy|hoje|oggi|aujourd|vandaag|сегодня|今天|今日'),
        (1, '(?<!before )yesterday|last night|gestern|ayer|ontem|ieri|hier soir|gisteren|вчера|昨天|昨日'),
        (2, 'day before yesterday|vorgestern|anteayer|avant-hier|позавчера|前天')
      ) as days (back, names)
      where v_text ~ ('(?<![a-zа-я-])(' || names || ')(?![a-z])')
      union all
      select daterange(day, day + case when m[1] = 'weekend' then 2 else 1 end)
      from regexp_matches(
          v_text, '(?<!next |every )\m((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend)\M', 'g') as m,
        generate_series(0, 7) as back, lateral (select today - back) as days (day)
      where extract(isodow from day) = (strpos('montuewedthufrisatsun', replace(left(m[1], 3), 'wee', 'sat')) + 2) / 3
        and (back > 0 or v_text !~ '\mlast\M')
      union all
      select daterange(first::date, (first + step)::date)
      from regexp_matches(v_text, '(?<!the )\m(last|this) (week|month|year)\M', 'g') as m,
        lateral (select ('1 ' || m[2])::interval) as steps (step),
        date_trunc(m[2], today - step * (m[1] = 'last')::integer) as first
      union all
      -- "Three weeks ago" is about then; "the past three weeks" reaches to today.
      select case
        when m[4] is not null
          then daterange((today - step * n - step / 2)::date + 1, (today - step * n + step / 2)::date + 1)
        else daterange((today - step * n)::date, today + 1) end
      from regexp_matches(v_text,
          '\m(past |the last |last (?=\S+ \S+s\M))?(?:([0-9]{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|few|couple)(?: of)? )?'
          '(day|week|month|year)s?\M( ago)?', 'g') as m,
        lateral (select ('1 ' || m[3])::interval, coalesce(
          substring(m[2], '[0-9]+')::integer,
          array_position('{one,two,three,four,five,six,seven,eight,nine,ten}', m[2]),
          array_position('{a,couple,few}', m[2]), 1)) as steps (step, n)
      where coalesce(m[1], m[4]) is not null and v_text !~ 'last (day|week|month|year) of'
    ) as spans (span));
end
$$;
