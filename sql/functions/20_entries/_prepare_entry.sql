-- Holds the rules for a row's own columns, for our functions and for edits by hand alike.
create or replace function anchor._prepare_entry() returns trigger
language plpgsql volatile as $$
begin
  if tg_op = 'UPDATE' then
    if (new.workspace_id, new.user_id, new.id) <> (old.workspace_id, old.user_id, old.id)
      or new.corpus not in (old.corpus, case when new.head_id is not null then 'history' else old.corpus end)
    then
      perform anchor._refuse('forbidden', 'an entry cannot change its id, scope or corpus', 'Store a new one.');
    elsif new.content is null then
      new.fingerprint := coalesce(old.fingerprint, anchor._fingerprint(old.content));
      new.gist := null;
      return new;
    elsif old.content is null then
      perform anchor._refuse('forbidden', 'this entry was purged', 'Store it anew.');
    elsif (new.title, new.content) is distinct from (old.title, old.content) then
      -- Extraction numbers and dates a version itself.
      if new.version = old.version then
        select old.version + 1, now(), null, null, null into new.version, new.updated_at, new.derived_from, new.entities, new.dates;
        new.at := case when new.corpus = 'memory' then greatest(old.at, anchor._now()) else new.at end;
      end if;
      perform anchor._keep_version(old, case when new.corpus = 'memory' then new.at else now() end);
    end if;
    if new.forgotten_at is null then
      new.forgetting := null;
    end if;
  end if;

  if new.corpus in ('sessions', 'history') or new.content is null then
    return new;
  elsif new.content !~ '\S' then
    perform anchor._refuse('invalid_input', 'the content is empty', 'Give the text to remember.');
  elsif new.corpus not in ('memory', 'daily', 'wiki', 'draft', 'topic') then
    perform anchor._refuse('invalid_input', format('%L is not a corpus', new.corpus), 'Use memory, sessions, daily or wiki.');
  elsif new.importance not between 0 and 100 then
    perform anchor._refuse('invalid_input', format('importance is %s', new.importance), 'Use 0 to 100.');
  elsif new.type not in ('fact', 'note', 'preference', 'identity', 'goal', 'task', 'decision', 'episode') then
    perform anchor._refuse('invalid_input', format('%L is not a type', new.type),
      'Use fact, note, preference, identity, goal, task, decision or episode.');
  elsif anchor._within('the length of the content', length(new.content), 100000)
    and anchor._within('the length of the title', length(new.title), 1000)
    and anchor._within('the length of the key', length(new.canonical_key), 256)
    and anchor._within('the number of tags', cardinality(new.tags), 32)
    and anchor._within('the length of the tags', length(array_to_string(new.tags, '')), 2048)
  then
    new.fingerprint := anchor._fingerprint(new.content);
  end if;
  if new.corpus <> 'daily' then
    new.last_line := anchor._line_count(anchor._body(new.title, new.content));
  end if;
  if new.corpus = 'memory' then
    new.type := coalesce(new.type, 'note');
    new.gist := case when octet_length(new.content) <= 500 then anchor._digest(anchor._gist(new.content)) end;
    new.confirmed_at := greatest(new.confirmed_at, new.at);
  end if;
  return new;
end
$$;

-- Messages come in bulk, and retain has checked them.
create or replace trigger prepare_new before insert on anchor.entries
for each row when (new.corpus <> 'sessions') execute function anchor._prepare_entry();

create or replace trigger prepare_changed before update on anchor.entries
for each row execute function anchor._prepare_entry();
