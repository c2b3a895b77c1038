-- Moves pending postings to their terms, and from there into blocks of up to 600, which fit a page.
-- The caller holds the index lock.
create or replace function anchor._fold_postings(workspace uuid) returns void
language plpgsql volatile as $$
declare
  v_user uuid := (select p.user_id from anchor.pending_postings as p where p.workspace_id = workspace limit 1);
begin
  if v_user is null then
    return;
  end if;
  with moved as (
    delete from anchor.pending_postings where workspace_id = workspace returning *
  ),
  arrived as (
    select term, corpus, audience, count(*) as passages, array_agg(address) as addresses, array_agg(traits) as traits
    from (select term, corpus, audience, unnest(addresses) as address, unnest(traits) as traits from moved) as m
    group by term, corpus, audience
  ),
  lists as materialized (
    select a.term, a.corpus, a.audience, a.passages + coalesce(t.passages, 0) as passages,
      t.addresses || a.addresses as addresses, t.traits || a.traits as traits,
      a.passages + coalesce(cardinality(t.addresses), 0) >= 128 as is_full
    from arrived as a
    left join lateral (
      select * from anchor.vocabulary as t
      where t.workspace_id = workspace and t.term = a.term and t.corpus = a.corpus and t.audience = a.audience
      limit 1) as t on true
  ),
  sealed as (
    insert into anchor.postings (workspace_id, user_id, lowest, highest, term, corpus, audience, addresses, traits)
    select workspace, v_user, b.lowest, b.highest, l.term, l.corpus, l.audience, l.addresses[i:i + 599],
      l.traits[i:i + 599]
    from lists as l, generate_series(1, cardinality(l.addresses), 600) as i,
      lateral (select min(a) as lowest, max(a) as highest from (select unnest(l.addresses[i:i + 599])) as s (a)) as b
    where l.is_full
  )
  insert into anchor.vocabulary (workspace_id, user_id, passages, term, corpus, audience, addresses, traits)
  select workspace, v_user, passages, term, corpus, audience,
    case when is_full then '{}' else addresses end, case when is_full then '{}' else traits end
  from lists
  on conflict (workspace_id, term, corpus, audience)
  do update set passages = excluded.passages, addresses = excluded.addresses, traits = excluded.traits;
end
$$;
