-- The postings of a term on the given shelves, an array at a time: of each shelf, the newest `blocks` blocks.
create or replace function anchor._list(workspace uuid, term text, corpora text[], audiences text[], blocks integer)
returns table (addresses bigint[], traits integer[])
language sql stable as $$
  select l.addresses, l.traits
  from anchor._open_lists as l
  where l.workspace_id = workspace and l.term = _list.term
    and array_position(corpora, l.corpus) > 0 and (audiences is null or l.audience = any (audiences))
  union all
  select b.addresses, b.traits
  from anchor.vocabulary as t, lateral (
    select p.addresses, p.traits
    from anchor.postings as p
    where p.workspace_id = workspace and p.term = t.term and p.corpus = t.corpus and p.audience = t.audience
    order by p.block desc
    limit blocks) as b
  where t.workspace_id = workspace and t.term = _list.term and t.passages > cardinality(t.addresses)
    and array_position(corpora, t.corpus) > 0 and (audiences is null or t.audience = any (audiences))
$$;
