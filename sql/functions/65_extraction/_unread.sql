-- An extractor's queue: the sessions that have messages after the position that it has reached.
create or replace function anchor._unread(extractor text)
returns table (document_id integer, "position" integer, entry_count integer, leased_until timestamptz)
language sql stable as $$
  select d.document_id, coalesce(x.position, 0), d.entry_count, x.leased_until
  from anchor.documents as d
  left join lateral (
    select x.* from anchor.extraction as x
    where x.workspace_id = d.workspace_id and x.extractor = _unread.extractor and x.document_id = d.document_id
    offset 0
  ) as x on true
  where d.workspace_id = anchor._scope() and d.session is not null and d.entry_count > coalesce(x.position, 0)
$$;
