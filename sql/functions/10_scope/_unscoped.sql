create or replace function anchor._unscoped(audience text) returns text
language sql immutable parallel safe as $$
  select case when starts_with(audience, 'scope:') then substr(audience, strpos(audience, '/') + 1) else audience end
$$;
