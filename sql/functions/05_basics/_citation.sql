create or replace function anchor._citation(path text, first_line integer, last_line integer) returns text
language sql immutable parallel safe as $$
  select path || '#L' || first_line::text || case when last_line > first_line then '-L' || last_line::text else '' end
$$;
