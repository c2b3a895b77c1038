-- Takes entries, given by the address of their passage 0, out of the index. A term goes with its last posting.
create or replace function anchor._unindex_entries(workspace uuid, entries bigint[]) returns void
language plpgsql volatile as $$
declare
  v_list record;
begin
  perform pg_advisory_xact_lock(anchor._index_lock(workspace));
  perform anchor._fold_postings(workspace);
  for v_list in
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
    )
    select term, corpus, audience, count(*) as passages, range_agg(int8range(address, address + 1)) as addresses
    from (select distinct address, corpus, audience, string_to_table(btrim(terms), ' ') as term from removed) as r
    group by term, corpus, audience
  loop
    with edited as materialized (
      select p.block, kept.addresses, kept.traits
      from anchor.postings as p, anchor._postings_without(p.addresses, p.traits, v_list.addresses) as kept
      where p.workspace_id = workspace
        and (p.term, p.corpus, p.audience) = (v_list.term, v_list.corpus, v_list.audience)
        and int8range(p.lowest, p.highest + 1) && v_list.addresses
        and cardinality(kept.addresses) < cardinality(p.addresses)
    )
    merge into anchor.postings as p
    using edited as e
    on p.workspace_id = workspace
      and (p.term, p.corpus, p.audience, p.block) = (v_list.term, v_list.corpus, v_list.audience, e.block)
    when matched and e.addresses = '{}' then delete
    when matched then update set addresses = e.addresses, traits = e.traits;

    update anchor.vocabulary as t
    set passages = t.passages - v_list.passages,
      (addresses, traits) = (select * from anchor._postings_without(t.addresses, t.traits, v_list.addresses))
    where t.workspace_id = workspace and (t.term, t.corpus, t.audience) = (v_list.term, v_list.corpus, v_list.audience)
      and t.passages > v_list.passages;
    if not found then
      delete from anchor.vocabulary as t
      where t.workspace_id = workspace
        and (t.term, t.corpus, t.audience) = (v_list.term, v_list.corpus, v_list.audience);
    end if;
  end loop;
end
$$;
