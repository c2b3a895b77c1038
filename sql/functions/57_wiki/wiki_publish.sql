create or replace function anchor.wiki_publish(lookup text, shared boolean default null, version integer default null)
returns anchor.page_written
language plpgsql volatile set search_path = '' as $$
declare
  v_draft anchor.entries;
  v_written anchor.page_written;
  v_act anchor.forgettings;
begin
  perform anchor._begin_publishing();
  select e.* into v_draft from anchor.entries as e
  where e.workspace_id = anchor._scope() and e.id = (select r.id from anchor._resolve(lookup) as r limit 1)
    and e.corpus = 'draft' and e.forgotten_at is null
  for no key update;
  if not found then
    perform anchor._refuse('not_found', format('no draft is named %L', lookup), 'Give an id from: anchor wiki list --drafts');
  elsif version <> v_draft.version then
    perform anchor._refuse('conflict', 'the draft has changed since you read it', 'Read it again.');
  elsif shared and starts_with(v_draft.audience, 'scope:') then
    perform anchor._refuse('forbidden', 'what was written with scopes cannot be shared', 'Publish it without shared.');
  end if;
  select 'wiki', left(v_draft.canonical_key, -length('.draft')), wiki_publish.shared, nullif(v_draft.tags, '{}')
  into v_draft.corpus, v_draft.canonical_key, v_draft.shared, v_draft.tags;
  v_written := anchor._put_page(v_draft);

  -- The text now lives in the article alone, so that forgetting the article leaves no copy.
  select v_draft.workspace_id, now(), true, 'owner' into v_act.workspace_id, v_act.at, v_act.purged, v_act.audience;
  perform anchor._withdraw(v_act, array[v_draft.id]);
  update anchor.turns as t set entry_id = v_written.id where t.workspace_id = v_draft.workspace_id and t.entry_id = v_draft.id;
  return v_written;
end
$$;

comment on function anchor.wiki_publish is
'Makes a draft the article at its path, as a new revision if there is one. It keeps its author''s audience unless shared.
With version, a draft that has changed since is refused.';
