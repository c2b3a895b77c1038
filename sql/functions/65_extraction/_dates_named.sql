-- The day that a statement names, looking forward from when it was made.
create or replace function anchor._dates_named(statement text, today date) returns date[]
language sql immutable parallel safe as $$
  select array_remove(array[coalesce(
    (select coalesce(min(lower(d)) filter (where lower(d) >= today), max(lower(d)))
    from unnest(anchor._calendar_dates(lower(statement), today + 365)) as d
    where upper(d) - lower(d) = 1),
    (select min(today + ahead) from generate_series(1, 7) as ahead
    where statement ~* ('\m(by|before|on|next|this) ' || to_char(today + ahead, 'FMDay') || '\M')),
    case when statement ~* '\mtomorrow\M' then today + 1 end
  )], null)
$$;
