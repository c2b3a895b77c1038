create or replace function anchor._substance(terms text[]) returns text[]
language sql immutable parallel safe as $$
  select array(select term from unnest(terms) as term where not (anchor._is_chatter(term) or anchor._is_filler(term)))
$$;
