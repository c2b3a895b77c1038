-- Files a text as an earlier version of its entry. The corpus history is a shelf of its own in the index, so earlier
-- versions never crowd out current ones. Sharing a memory does not share what it used to say.
create or replace function anchor._keep_version(earlier anchor.entries, until timestamptz) returns void
language plpgsql volatile as $$
begin
  earlier.head_id := coalesce(earlier.head_id, earlier.id);
  earlier.id := anchor._digest(concat(
    earlier.head_id, earlier.version, extract(epoch from earlier.at), extract(epoch from until), earlier.content
  ));
  earlier.at := case when earlier.corpus in ('memory', 'history') then earlier.at else earlier.updated_at end;
  earlier.expires_at := least(earlier.expires_at, until);
  earlier.tags := array_remove(earlier.tags || earlier.canonical_key, null);
  select 'history', nextval('anchor.document_ids'), 1, 1, anchor._line_count(anchor._body(earlier.title, earlier.content))
  into earlier.corpus, earlier.document_id, earlier.position, earlier.first_line, earlier.last_line;
  select false, false, null, null into earlier.shared, earlier.pinned, earlier.canonical_key, earlier.message_id;
  insert into anchor.entries select (earlier).* on conflict do nothing;
end
$$;
