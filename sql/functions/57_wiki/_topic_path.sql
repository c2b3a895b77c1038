-- "Ops/Data bases" is wiki/ops/data-bases/.
create or replace function anchor._topic_path(topic text) returns text
language sql stable as $$
  select 'wiki/' || string_agg(anchor._slug(s.name), '/' order by s.n) || '/'
  from regexp_split_to_table(coalesce(btrim(topic, '/'), ''), '/') with ordinality as s (name, n)
$$;
