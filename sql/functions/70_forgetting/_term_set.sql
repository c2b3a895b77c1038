create or replace function anchor._term_set(terms text[]) returns text[]
language sql immutable parallel safe as $$
  select array(select distinct term collate "C" from unnest(terms) as term order by 1) collate "default"
$$;
