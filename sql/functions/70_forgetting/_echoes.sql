-- Of the candidates, those that repeat something forgotten, with the replies that take it up and the terms that they
-- repeat. A person may state a fact anew. So of what follows the forgetting, only the request itself counts, and what
-- the assistant repeats unprompted from the talk that it still has before it.
create or replace function anchor._echoes(acts anchor.forgettings[], candidates uuid[])
returns table (forgetting uuid, entry_id uuid, terms text[])
language sql stable as $$
  with echoes as materialized (
    select distinct a.id as act, s.id, x.claim_terms as terms
    from anchor._matches(acts, array(select anchor._entry(unnest(candidates)))) as x
    join unnest(acts) as a on a.id = x.act, anchor._entry(a.memory_id) as m, anchor._entry(x.entry_id) as s
    where a.audience in ('owner', s.audience)
      and (s.audience = m.audience or s.role = 'assistant' and (m.shared or s.audience = 'owner') or s.from_owner and m.audience = 'owner')
      -- In a group, each member's "I" is another person.
      and (s.role = 'user' and strpos(m.audience, 'group:') > 0 and s.sender <> m.sender and x.sentence ~* '^\W*(i|my)\M') is not true
      and not anchor._is_of_another(x.claim, x.claim_terms, x.sentence, x.sentence_terms, s.role, anchor._terms(concat_ws(' ',
        case when s.from_owner then current_setting('anchor.user_name', true) end, s.speaker, (
          select substring(e.content from '[[:upper:]]\w+(?: [[:upper:]]\w+)*(?=\W*$)') from anchor.entries as e
          where e.workspace_id = s.workspace_id and e.canonical_key = 'name' and e.audience = s.audience and e.forgotten_at is null
        )
      )))
      and case
        when s.at <= a.at then true
        when s.role = 'assistant' then s.at < a.at + interval '1 hour' and not exists (
          select from anchor.entries as e
          where e.workspace_id = s.workspace_id and e.document_id = s.document_id and e.position between s.position - 50 and s.position
            and e.role = 'user' and e.at > a.at and e.forgotten_at is null
            and not anchor._asks_to_forget(e.content) and anchor._terms(e.content) @> x.claim_terms
        )
        else s.at < a.at + interval '10 minutes'
          and (anchor._asks_to_forget(x.sentence) or s.role is null and x.sentence ~* '\m(forgot|delet|eras|remov)')
      end
  )
  select e.act, e.id, e.terms from echoes as e
  union
  select e.act, reply, e.terms
  from (select e.act, e.id, array_agg(distinct term) as terms from echoes as e, unnest(e.terms) as term group by e.act, e.id) as e,
    anchor._echoing_replies(e.id, e.terms) as reply
$$;
