-- Makes entries of one workspace searchable.
create or replace function anchor._index_entries(workspace uuid, entries anchor.entries[]) returns void
language plpgsql volatile as $$
declare
  v_user uuid := (entries[1]).user_id;
begin
  with added as (
    insert into anchor.passages select * from anchor._analyse(entries) returning *
  ),
  occurrences as (
    select a.address, a.corpus, a.audience, a.traits, cardinality(a.terms) as size, unnest(a.terms) as term
    from (
      select anchor._address(document_id, position, passage) as address, corpus, audience, traits,
        string_to_array(btrim(terms), ' ') as terms
      from added
      offset 0) as a
  ),
  counted as (
    select term, address, min(corpus) as corpus, min(audience) as audience,
      case when count(*) = 1 then min(traits)
        else min(traits) & -32 | anchor._strength(count(*)::integer, min(size))
      end as traits
    from occurrences
    group by term, address
  )
  insert into anchor.pending_postings (
    workspace_id, user_id, first_address, passages, term, corpus, audience, addresses, traits
  )
  select workspace, v_user, min(address), count(*), term, corpus, audience, array_agg(address), array_agg(traits)
  from counted
  group by term, corpus, audience;

  -- Each write leaves a row for its language, which is how writes are counted.
  if (
    select count(*) >= 128 or sum(p.passages) >= 4000
    from anchor.pending_postings as p
    where p.workspace_id = workspace and p.term >= '#' and p.term < '$'
  )
    -- On an older snapshot, another writer's fold would make this one fail to serialise.
    and current_setting('transaction_isolation') = 'read committed'
  then
    if pg_try_advisory_xact_lock(anchor._index_lock(workspace)) then
      perform anchor._fold_postings(workspace);
    end if;
  end if;
end
$$;
