-- Stored text as a one-line JSON string with no "<", so that in a prompt it can open or close nothing.
create or replace function anchor._quoted(value text) returns text
language sql stable parallel safe as $$
  select replace(to_json(anchor._one_line(value))::text, '<', '\u003c')
$$;
