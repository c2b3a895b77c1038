-- The day that a memory names, if it falls within a week. Birthdays and anniversaries come round again.
create or replace function anchor._coming_date(content text, said date, today date) returns date
language sql immutable parallel safe as $$
  select day
  from unnest(case
    when content ~* '\m(birthday|anniversary)\M' and content ~ '\d'
      then anchor._dates_named(regexp_replace(content, '\m(19|20)\d\d\M(?!-)', '', 'g'), today)
    else anchor._dates_named(content, said)
  end) as day
  where day between today and today + 7
$$;
