-- The languages in which to stem some statements. A short one does not show its language, and the index may have taken
-- the message around it for another.
create or replace function anchor._stemmers(statements text[]) returns regdictionary[]
language sql stable as $$
  select case when length(statements::text) <= 300 then array(
    select d.oid::regdictionary from pg_catalog.pg_ts_dict as d
    where d.dictnamespace = 'pg_catalog'::regnamespace and d.dictname like '%\_stem'
  ) else array[anchor._language(left(array_to_string(statements, ' '), 2000))] end
$$;
