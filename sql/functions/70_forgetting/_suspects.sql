-- The messages and notes that may repeat what an act forgets. Reading one costs far more than its terms in the index do,
-- so those must first show all of a claim's terms, or its names, or enough of them in a row.
create or replace function anchor._suspects(act anchor.forgettings) returns setof uuid
language sql stable as $$
  with statements as materialized (
    select anchor._statements(act.memory_id) as texts
  ),
  spelled as materialized (
    select c.n, array_agg(distinct term) as spellings, min(anchor._terms_needed(c.terms)) as needed
    from statements as s, anchor._claims(s.texts, anchor._stemmers(s.texts)) as c, unnest(c.terms) as term
    group by c.n
  ),
  claims as materialized (
    select own.*, spelled.spellings, spelled.needed, anchor._names(own.sentence) as names, anchor._substance(own.terms) as substance,
      '#' || split_part(own.language::text, '_', 1) as mark,
      format('( (%s)){%s} ', replace(regexp_replace(array_to_string(own.terms, ' '), '[.+]', '.', 'g'), ' ', '|'),
        least(anchor._terms_needed(own.terms), 3)) as run
    from (select c.* from statements as s, anchor._claims(s.texts) as c) as own
    join spelled using (n)
  )
  select (
    select e.id from anchor.entries as e
    where e.workspace_id = act.workspace_id and e.document_id = place.document_id and e.position = place.position
  )
  from claims as c, anchor._entries_with_terms(c.spellings, c.needed, '{sessions,daily}') as place
  where exists (
    select from anchor.passages as p, string_to_array(p.terms, ' ') as held
    where p.workspace_id = act.workspace_id and p.document_id = place.document_id and p.position = place.position
      and (c.mark <> all (held) or c.terms <@ held
        or c.substance && held and (c.names <> '{}' and c.names <@ held or cardinality(c.terms) > 20 or p.terms ~ c.run))
    offset 0
  )
  union
  -- The index no longer knows what was forgotten earlier, but a purge must reach it.
  select e.id from anchor.entries as e, lower(anchor._fold_letters(e.content)) as text
  where act.purged and e.workspace_id = act.workspace_id and e.forgetting is not null and e.content is not null
    and e.corpus || '' in ('sessions', 'daily') and exists (
      select from claims as c
      where c.needed <= (
        select count(*) from unnest(c.terms || string_to_array(lower(c.sentence), ' ')) as term
        where (term = any (c.terms) or anchor._irregular_stem(term) is not null) and strpos(text, left(term, greatest(length(term) - 2, 3))) > 0
      )
    )
$$;
