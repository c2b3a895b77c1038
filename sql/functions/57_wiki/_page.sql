-- A page as the caller writes it.
create or replace function anchor._page(corpus text, key text, title text, content text, shared boolean) returns anchor.entries
language sql stable as $$
  select jsonb_populate_record(null::anchor.entries, jsonb_build_object(
    'corpus', corpus, 'canonical_key', key, 'title', anchor._one_line(title), 'content', content, 'shared', shared,
    'audience', anchor._audience(), 'from_owner', anchor._caller() @> '{"owner": true}',
    'sender', anchor._caller() -> 'sender', 'speaker', anchor._caller() -> 'name'
  ))
$$;
