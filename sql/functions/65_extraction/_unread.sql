-- An extractor's queue: the sessions that have messages after the position that it has reached.
create or replace function anchor._unread(extractor text)
returns table (document_id integer, "position" integer, entry_count integer, leased_until timestamptz)
language sql stable as $$
  select d.document_id, coalesce(x.position, 0), d.entry_count, x.leased_until
  from (select d.* from anchor.documents as d where d.workspace_id = (select anchor._scope()) and d.session is not null) as d
  full join (  -- never planned as a nested loop
    select x.* from anchor.extraction as x where x.workspace_id = (select anchor._scope()) and x.extractor = _unread.extractor
  ) as x on x.document_id = d.document_id
  where coalesce(d.entry_count, 0) > coalesce(x.position, 0)
$$;
