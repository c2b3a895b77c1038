-- A block of a daily note, written by the caller.
create or replace function anchor._block(id uuid, day date, source text, title text, content text) returns anchor._arrival
language sql stable as $$
  select id,
    case
      when day = (anchor._now() at time zone anchor._time_zone())::date and source is null then anchor._now()
      else day::timestamp at time zone anchor._time_zone()
    end,
    anchor._audience(), anchor._caller() @> '{"owner": true}', anchor._caller() ->> 'sender', anchor._caller() ->> 'name',
    null, null, source, title, content
$$;
