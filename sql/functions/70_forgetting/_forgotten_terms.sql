-- The terms of what an act forgets. None once it is purged.
create or replace function anchor._forgotten_terms(act anchor.forgettings) returns text[]
language sql stable as $$
  select array(select distinct unnest(c.terms) from anchor._claims(anchor._statements(act.memory_id)) as c)
$$;
