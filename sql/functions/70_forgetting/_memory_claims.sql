-- What a memory says or used to say. In a longer text, a sentence of a word or two is no claim of its own.
create or replace function anchor._memory_claims(memory_id uuid)
returns table (sentence text, terms text[], gist uuid)
language sql stable as $$
  select c.sentence, c.terms, c.gist
  from (
    select c.*, count(*) over (partition by c.n) as sentences
    from anchor._claims(array(
      select e.content from anchor.entries as e where e.workspace_id = anchor._scope() and e.id = memory_id
      union
      select e.content from anchor.entries as e where e.workspace_id = anchor._scope() and e.head_id = memory_id
    )) as c
  ) as c
  where cardinality(c.terms) >= least(c.sentences, 3)
$$;
