-- The explicit memory that says what a derived one says and no more. One stored within minutes may be the agent's own
-- wording of it, so it may have a few other words, provided that they are not about something else in the message.
create or replace function anchor._twin(derived anchor.entries) returns uuid
language sql stable as $$
  with said as materialized (
    select v.terms, v.negative, anchor._terms(m.content) as in_message,
      anchor._terms(concat_ws(' ', derived.title, derived.content, 'user owner')) as own
    from anchor.evidence as v, lateral (
      select m.content from anchor.entries as m where m.workspace_id = v.workspace_id and m.id = v.message offset 0
    ) as m
    where v.workspace_id = derived.workspace_id and v.memory_id = derived.id and v.message = derived.derived_from and v.terms <> '{}'
  )
  select e.id
  from said as s, anchor._entries_with_terms(s.terms, cardinality(s.terms), '{memory}') as found,
    lateral (
      select e.* from anchor.entries as e
      where e.workspace_id = derived.workspace_id and e.document_id = found.document_id and e.position = found.position
        and e.derived_from is null and e.expires_at is null and e.audience = derived.audience and length(e.content) <= 300
        and (e.from_owner and derived.from_owner or e.sender = derived.sender)
      offset 0
    ) as e,
    anchor._terms(e.content) as its (terms),
    lateral (select array(select unnest(its.terms) except select unnest(s.own))) as other (terms)
  where anchor._is_negative(e.content) = s.negative and its.terms @> s.terms and case
    when e.confirmed_at between derived.at - interval '1 minute' and derived.confirmed_at + interval '10 minutes'
      then cardinality(other.terms) <= 3 and not other.terms && s.in_message
    else other.terms = '{}' and derived.title is null and its.terms @> anchor._terms(derived.content)
  end
  order by e.confirmed_at desc
  limit 1
$$;
