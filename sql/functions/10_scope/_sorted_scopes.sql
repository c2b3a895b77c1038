-- Scopes in the one form that audiences spell them in; null for none. A reader has an audience for each subset.
create or replace function anchor._sorted_scopes(scopes text[]) returns text[]
language plpgsql stable as $$
declare
  v_sorted text[] := array(select distinct s collate "C" from unnest(scopes) as s order by 1);
begin
  if cardinality(v_sorted) > 6 or exists (select from unnest(v_sorted) as s where (s ~ '^[a-z0-9][a-z0-9_.:-]{0,63}$') is not true) then
    perform anchor._refuse('invalid_input', 'these scopes cannot be used',
      'Give up to 6, each of up to 64 lower-case letters, digits and _ . : -');
  end if;
  return nullif(v_sorted, '{}');
end
$$;
