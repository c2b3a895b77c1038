-- The times that a question names, in the caller's time zone and by the caller's clock. Null for none.
create or replace function anchor._query_dates(
  query text, out dates tstzmultirange, out dates_and_after tstzmultirange, out days int4multirange
)
language plpgsql stable as $$
declare
  v_text text collate "C" := lower(
    case when octet_length(query) > length(query) then anchor._fold_letters(query) else query end collate "C");
  v_zone text := anchor._time_zone();
  v_today date := coalesce((anchor._caller() ->> 'at')::timestamptz, statement_timestamp()) at time zone v_zone;
  v_days datemultirange;
begin
  if v_text ~ '[0-9]|\m(jan|feb|mar|apr|ma[iy]|ju[ln]|aug|sep|o[ck]t|nov|de[cz])|\m(im|en|em) ' then
    v_days := anchor._calendar_dates(v_text, v_today);
  end if;
  -- "The Friday before 3 May" is not counted from today.
  if v_days is null and v_text ~ 'day|night|week|month|year|this |heute|ester|ho[yj]|oggi|ayer|ontem|ier|jourd|daag|istere|[днч天日]' then
    v_days := anchor._relative_dates(v_text, v_today);
  end if;
  if v_days is not null then
    -- People report things afterwards.
    select range_agg(tstzrange(t.since, t.until)), range_agg(tstzrange(t.since, t.until + interval '168 hours')),
      range_agg(int4range(anchor._day(t.since), anchor._day(t.until) + 8))
    into dates, dates_and_after, days
    from unnest(v_days) as d,
      lateral (
      select lower(d)::timestamp at time zone v_zone, upper(d)::timestamp at time zone v_zone) as t (since, until);
  end if;
end
$$;
