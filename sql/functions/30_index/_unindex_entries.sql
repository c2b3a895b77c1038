-- Takes entries, given by the address of their passage 0, out of the index. A term goes with its last posting.
-- Upserts stand in for updates, whose joins the planner could get wrong.
create or replace function anchor._unindex_entries(workspace uuid, entries bigint[]) returns void
language plpgsql volatile as $$
begin
  perform pg_advisory_xact_lock(anchor._index_lock(workspace));
  perform anchor._fold_postings(workspace);
  with removed as (
    delete from anchor.passages as p
    where p.workspace_id = workspace and p.ctid = any (array(
      select found.ctid
      from unnest(entries) as entry, lateral (
        select p.ctid from anchor.passages as p
        where p.workspace_id = workspace and p.document_id = (entry >> 32)::integer
          and p.position = ((entry >> 10) & 4194303)::integer
        offset 0) as found))
    returning anchor._address(p.document_id, p.position, p.passage) as address, p.corpus, p.audience, p.terms
  ),
  lists as materialized (
    select term, corpus, audience, count(*) as passages, range_agg(int8range(address, address + 1)) as addresses
    from (select distinct address, corpus, audience, string_to_table(btrim(terms), ' ') as term from removed) as r
    group by term, corpus, audience
  ),
  blocks as materialized (
    select b.* from lists as l, lateral (
      select p.ctid, p.user_id, p.block, p.lowest, p.highest, p.term, p.corpus, p.audience, kept.addresses, kept.traits
      from anchor.postings as p, anchor._postings_without(p.addresses, p.traits, l.addresses) as kept
      where p.workspace_id = workspace and (p.term, p.corpus, p.audience) = (l.term, l.corpus, l.audience)
        and int8range(p.lowest, p.highest + 1) && l.addresses and cardinality(kept.addresses) < cardinality(p.addresses)
      offset 0) as b
  ),
  terms as materialized (
    select t.* from lists as l, lateral (
      select t.ctid, t.user_id, t.passages - l.passages as passages, t.term, t.corpus, t.audience, kept.addresses, kept.traits
      from anchor.vocabulary as t, anchor._postings_without(t.addresses, t.traits, l.addresses) as kept
      where t.workspace_id = workspace and (t.term, t.corpus, t.audience) = (l.term, l.corpus, l.audience)
      offset 0) as t
  ),
  emptied_blocks as (
    delete from anchor.postings where ctid = any (array(select b.ctid from blocks as b where b.addresses = '{}'))
  ),
  edited_blocks as (
    insert into anchor.postings overriding system value
    select workspace, user_id, block, lowest, highest, term, corpus, audience, addresses, traits from blocks where addresses <> '{}'
    on conflict (workspace_id, term, corpus, audience, block) do update set addresses = excluded.addresses, traits = excluded.traits
  ),
  emptied_terms as (
    delete from anchor.vocabulary where ctid = any (array(select t.ctid from terms as t where t.passages = 0))
  )
  insert into anchor.vocabulary
  select workspace, user_id, passages, term, corpus, audience, addresses, traits from terms where passages > 0
  on conflict (workspace_id, term, corpus, audience)
  do update set passages = excluded.passages, addresses = excluded.addresses, traits = excluded.traits;
end
$$;
