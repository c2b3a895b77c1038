create or replace function anchor.wiki_write(
  topic text, title text, content text, slug text default null, tags text[] default null, draft boolean default false,
  shared boolean default null, source text default null
) returns anchor.page_written
language plpgsql volatile set search_path = '' as $$
#variable_conflict use_variable
declare
  v_publishes boolean := draft is not true and anchor._may_publish();
  v_slug text := anchor._slug(coalesce(slug, title));
  v_path text := anchor._topic_path(topic) || v_slug || '.md';
  v_page anchor.entries := anchor._page('wiki', v_path, title, content, shared);
  v_old anchor._visible;
  v_known text;
begin
  if (title ~ '\S' and content ~ '\S') is not true then
    perform anchor._refuse('invalid_input', 'the title or the content is empty', 'Give both.');
  elsif v_publishes then
    perform anchor._begin_publishing();
  elsif shared then
    perform anchor._refuse('forbidden', 'a draft cannot be shared', 'Leave that to whoever publishes it.');
  else
    v_page.corpus := 'draft';
    v_page.canonical_key := v_path || '.draft';
    perform anchor._begin_write(), pg_advisory_xact_lock(hashtextextended(anchor._scope()::text || v_path, 57));
  end if;
  select tags, source into v_page.tags, v_page.source;

  select v.* into v_old from anchor._visible as v
  where v.canonical_key = v_page.canonical_key and (v_publishes or v.audience = v_page.audience);
  if source is not null and v_old.fingerprint is distinct from anchor._fingerprint(content) then
    -- A file that still has an earlier or a forgotten text must not bring it back.
    select min(case when r.forgotten_at is null then 'outdated' else 'forgotten' end) into v_known
    from anchor._readable as r
    where r.fingerprint = anchor._fingerprint(content) and (r.forgotten_at is not null or r.head_id = v_old.id)
      and (r.corpus <> 'draft' or not v_publishes);
  end if;
  if v_known is not null then
    return (v_old.id, v_path, null, v_old.version, v_known)::anchor.page_written;
  elsif v_old.title <> v_page.title and slug is distinct from v_slug and (source = v_old.source) is not true then
    -- "C++" must not replace "C#".
    perform anchor._refuse('conflict', format('%s has another title', v_path), format('Give the slug %s to replace it, or another slug.', v_slug));
  end if;
  return anchor._put_page(v_page);
end
$$;

comment on function anchor.wiki_write is
'Writes the article wiki/<topic>/<slug>.md; the slug comes from the title unless given. The earlier text is kept as history.
The owner in private and an admin key publish at once. From anyone else, or with draft, it waits unsearched for wiki_publish.
With a source file, a text that was replaced or forgotten is passed over.
  select * from anchor.wiki_write(''home/garden'', ''Figs'', ''Prune them in March.'');';
