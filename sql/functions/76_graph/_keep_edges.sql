-- An edge given by hand has its ends in entities and its relation in its key. An alias holds both ways.
create or replace function anchor._keep_edges() returns trigger
language plpgsql volatile as $$
declare
  v_speaker text := case when new.derived_from is not null then new.title end;
begin
  if tg_op = 'UPDATE' then
    delete from anchor.edges as e where e.workspace_id = new.workspace_id and e.entry_id = new.id;
  end if;
  if new.corpus <> 'memory' or new.forgotten_at is not null then
    return null;
  end if;
  insert into anchor.edges
  select new.workspace_id, new.user_id, new.id, lower(ends.source), s.relation, lower(ends.target), ends.source, ends.target
  from (
    select nullif(new.entities[1], 'me'), split_part(new.canonical_key, ':', 2), new.entities[2]
    where starts_with(new.canonical_key, 'edge:') and cardinality(new.entities) = 2 and new.derived_from is null
    union all
    select * from anchor._stated_edges(new.content)
    where (starts_with(new.canonical_key, 'edge:') and new.entities is not null) is not true
  ) as s (source, relation, target),
    coalesce(s.source, v_speaker, anchor._self(new.from_owner, new.sender)) as whose,
    lateral (select whose, s.target union select s.target, whose where s.relation = 'alias') as ends (source, target)
  where lower(whose) <> lower(s.target) and octet_length(whose || s.relation || s.target) <= 1500
  on conflict do nothing;
  return null;
end
$$;

create or replace trigger edges_inserted after insert on anchor.entries
for each row when (new.corpus = 'memory' and octet_length(new.content) <= 4000) execute function anchor._keep_edges();

create or replace trigger edges_updated after update on anchor.entries
for each row when (
  old.corpus = 'memory' and (old.content, old.title, old.corpus, old.forgotten_at, old.entities, old.from_owner, old.sender)
    is distinct from (new.content, new.title, new.corpus, new.forgotten_at, new.entities, new.from_owner, new.sender)
) execute function anchor._keep_edges();
