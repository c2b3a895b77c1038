-- The postings of some of a query's terms, less those that their traits show to be outside the filters.
create or replace function anchor._postings(
  q anchor._query, f anchor._filters, corpora text[], first integer, last integer, blocks integer
) returns table (address bigint, traits integer, bits bigint, weight float8)
language sql stable as $$
  select p.*
  from (
    select unnest(l.addresses) as address, unnest(l.traits) as traits, t.bits, t.weight
    from unnest(q.terms[first:last], q.bits[first:last], q.weights[first:last]) as t (term, bits, weight),
      lateral (select * from anchor._list(q.workspace_id, t.term, corpora, q.audiences, blocks) offset 0) as l
  ) as p
  where (select num_nonnulls(f.since, f.until, f.documents, f.live_document, f.speaker) = 0)
    or p.traits >> 15 between (select coalesce(anchor._day(f.since), 0))
      and (select anchor._day(coalesce(f.until, 'infinity')))
    and (p.traits & 32 = 0 or (select lower(f.speaker) is distinct from 'assistant'))
    and (f.documents is null or p.address >> 32 in (select unnest(f.documents)::bigint))
    and (p.address >> 32 is distinct from f.live_document or p.traits >> 15 <= (select anchor._day(f.live_since)))
$$;
