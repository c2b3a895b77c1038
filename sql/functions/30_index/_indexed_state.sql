-- All that the index takes from an entry. An update that keeps it leaves the index alone.
create or replace function anchor._indexed_state(e anchor.entries) returns text
language sql stable parallel safe as $$
  select e.id::text || md5(row(
    e.corpus, e.document_id, e.position, e.at, e.shared, e.audience, e.role, e.speaker, e.canonical_key, e.tags,
    e.title, e.content
  )::text)
$$;
