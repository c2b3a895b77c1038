-- What a caller reads who does not read all: its own audience, without scopes and with any of those it holds.
create or replace function anchor._audiences() returns text[]
language plpgsql stable parallel safe as $$
declare
  v_own text := anchor._unscoped(anchor._audience());
  v_scopes text[] := anchor._scopes();
begin
  if v_scopes is null then
    return array[v_own];
  end if;
  return v_own || array(
    select 'scope:' || string_agg(s.name, ',' order by s.n) || '/' || v_own
    from generate_series(1, (1 << cardinality(v_scopes)) - 1) as subset, unnest(v_scopes) with ordinality as s (name, n)
    where subset >> (s.n::integer - 1) & 1 = 1
    group by subset
  );
end
$$;
