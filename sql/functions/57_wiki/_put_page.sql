-- Adds or revises the article, draft or topic that has a page's key. Drafts of different audiences stay apart.
-- As with memories, a new text inherits neither the sharing nor the author of the old one.
create or replace function anchor._put_page(page anchor.entries) returns anchor.page_written
language plpgsql volatile as $$
declare
  v_old anchor.entries;
  v_new anchor.entries;
begin
  select e.* into v_old from anchor.entries as e
  where e.workspace_id = anchor._scope() and e.canonical_key = page.canonical_key and e.forgotten_at is null
    and e.corpus = page.corpus and (e.corpus <> 'draft' or e.audience = page.audience)
  for no key update;
  if (v_old.title, v_old.content) = (page.title, page.content) then
    select v_old.audience, v_old.from_owner, v_old.sender, v_old.speaker, coalesce(page.shared, v_old.shared)
    into page.audience, page.from_owner, page.sender, page.speaker, page.shared;
  end if;
  select coalesce(page.tags, v_old.tags, '{}'), coalesce(page.shared, false) into page.tags, page.shared;

  if v_old.id is null then
    insert into anchor.entries as e (corpus, canonical_key, title, content, tags, shared, audience, from_owner, sender, speaker, source)
    values (page.corpus, page.canonical_key, page.title, page.content, page.tags, page.shared, page.audience, page.from_owner,
      page.sender, page.speaker, page.source)
    returning e.* into v_new;
  else
    update anchor.entries as e
    set title = page.title, content = page.content, tags = page.tags, shared = page.shared, audience = page.audience,
      from_owner = page.from_owner, sender = page.sender, speaker = page.speaker, source = coalesce(page.source, e.source)
    where e.workspace_id = v_old.workspace_id and e.id = v_old.id
    returning e.* into v_new;
  end if;
  perform anchor._link_turn(v_new.id, v_new.fingerprint);
  return (
    v_new.id, case when v_new.corpus = 'draft' then anchor._memory_path(v_new.id) else v_new.canonical_key end,
    case when v_new.corpus = 'draft' then 'draft' else 'published' end, v_new.version,
    case
      when v_old.id is null then 'add'
      when v_new.version > v_old.version then 'supersede'
      when (v_new.tags, v_new.shared) <> (v_old.tags, v_old.shared) then 'update'
      else 'noop'
    end
  )::anchor.page_written;
end
$$;
