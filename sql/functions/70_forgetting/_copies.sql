-- The memories and earlier versions that say what a forgotten entry says and nothing else, but for case, punctuation and
-- "I" or "the user". Under two headings, or two keys unless they are about the writer, the same words may be two facts.
create or replace function anchor._copies(act anchor.forgettings) returns setof uuid
language sql stable as $$
  select e.id
  from anchor._entry(act.memory_id) as m, anchor._statements(m.id) as statements, anchor._claims(statements) as c,
    anchor._entries_with_terms(c.terms, cardinality(c.terms), '{memory,history}') as place,
    lateral (
      select e.* from anchor.entries as e
      where e.workspace_id = m.workspace_id and e.document_id = place.document_id and e.position = place.position
      offset 0
    ) as e
  where e.type is not null and e.audience = m.audience and e.at <= act.at and e.id not in (m.id, coalesce(m.head_id, m.id))
    and (e.from_owner and m.from_owner or e.sender = m.sender) and (e.title is null or m.title is null)
    and case
      when c.n = 1 and octet_length(e.content) < 2 * octet_length(m.content) and anchor._wording(e.content) = anchor._wording(m.content)
        or e.gist = anchor._digest(anchor._gist(c.sentence)) and anchor._is_negative(e.content) = anchor._is_negative(c.sentence)
      then m.canonical_key is null or coalesce(e.canonical_key, (anchor._entry(e.head_id)).canonical_key) is null
        or e.content ~* '^\W*(i|my|(the )?(user|owner))\M'
    end
$$;
