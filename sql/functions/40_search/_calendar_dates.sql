-- The days, months and years that a lower-case text names. Without a year, a date stands for each recent year.
create or replace function anchor._calendar_dates(content text, today date) returns datemultirange
language plpgsql immutable strict parallel safe as $$
declare
  v_text text collate "C" := content;
  v_words text[] collate "C" := regexp_split_to_array(
    regexp_replace(v_text, '(?<=[0-9])(st|nd|rd|th|er)\M| (of|de)(?= )', '', 'g'), '[][ ,.?!;:()"\n-]+');
  v_this_year integer := extract(year from today);
begin
  return (
    with numeric_dates as (
      select m[1]::integer as a, m[2]::integer as b, m[3]::integer as c, m[4] as slash
      from (
        select array[m[1], m[3], m[4], nullif(m[2], '.')]
        from regexp_matches(
          v_text, '(?<![0-9.])([0-9]{1,4})([-./年])([0-9]{1,2})[-./月]([0-9]{1,4})(?!\.?[0-9])', 'g') as m
      ) as found (m)
    ),
    months as (
      select anchor._month(word) as month, v_words[n - 1] as before,
        substring(case when v_words[n + 1] ~ '^[0-9]{1,2}$' then v_words[n + 1] else v_words[n - 1] end,
          '^[0-9]{1,2}$')::integer as day,
        substring(v_words[n + 1 + coalesce(v_words[n + 1] ~ '^[0-9]{1,2}$', false)::integer],
          '^[12][0-9]{3}$')::integer as year
      from unnest(v_words) with ordinality as words (word, n)
      where anchor._month(word) is not null
    ),
    named (year, month, day) as (
      select a, b, c from numeric_dates where a > 1900
      union all
      select c, b, a from numeric_dates where c > 1900
      union all
      select c, a, b from numeric_dates where c > 1900 and slash is not null  -- 3/4/2023 reads both ways
      union all
      select generate_series(
        coalesce(year, v_this_year - case when before in ('last', 'this') then 1 else 10 end),
        coalesce(year, v_this_year)), month, day
      from months
      -- May, March and June are also words and names.
      where coalesce(day, year) is not null
        or before in ('in', 'last', 'this', 'during', 'since', 'early', 'mid', 'late', 'end', 'im', 'en', 'em')
      union all
      select m[1]::integer, coalesce(m[2], m[3])::integer, null
      from regexp_matches(v_text, '\m([12][0-9]{3})(?:-([01][0-9])(?![-0-9])|年([0-9]{1,2})月(?![0-9]))', 'g') as m
    ),
    spans as (
      select daterange(first + coalesce(day - 1, 0), coalesce(first + day, (first + interval '1 month')::date)) as span
      from (select make_date(year, month, 1) as first, day from named where month between 1 and 12 offset 0) as n
      where day is null or day between 1 and (first + interval '1 month')::date - first
    )
    select coalesce(
      (
        select case when count(*) = 2 and v_text ~ '\mbetween\M'
          then multirange(range_merge(range_agg(span))) else range_agg(span) end
        from spans
      ),
      (
        select range_agg(daterange(make_date(m[1]::integer, 1, 1), make_date(m[1]::integer + 1, 1, 1)))
        from regexp_matches(v_text, '\m(?:in|of|during|im|en|em|spring|summer|autumn|fall|winter) ((?:19|20)[0-9]{2})\M', 'g') as m
      )));
end
$$;
