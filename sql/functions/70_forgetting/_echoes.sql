-- Of the candidates, those that repeat a forgotten memory, with the replies that take it up. Only what was said
-- before the forgetting counts, and the request to forget itself: a fact may be stated anew.
create or replace function anchor._echoes(forgettings uuid[], candidates uuid[])
returns table (forgetting uuid, entry_id uuid)
language sql stable as $$
  with acts as materialized (
    select f.*, m.audience as memory_audience, m.shared,
      case when m.derived_from is not null and strpos(m.audience, 'group:') > 0 then m.sender end as member
    from unnest(forgettings) as wanted (id),
      lateral (select f.* from anchor.forgettings as f where f.workspace_id = anchor._scope() and f.id = wanted.id offset 0) as f,
      lateral (select m.* from anchor.entries as m where m.workspace_id = f.workspace_id and m.id = f.memory_id offset 0) as m
  ),
  claims as materialized (
    select a.id as act, c.* from acts as a, anchor._memory_claims(a.memory_id) as c
  ),
  batch as materialized (
    select array_agg(e.id) as ids, array_agg(e.content) as texts
    from unnest(candidates) as wanted (id),
      lateral (select e.* from anchor.entries as e where e.workspace_id = anchor._scope() and e.id = wanted.id offset 0) as e
  ),
  said as materialized (
    select b.ids[c.n] as id, c.sentence, c.terms, c.gist from batch as b, anchor._claims(b.texts) as c
  ),
  matches as materialized (
    select c.act, s.id, s.sentence, c.terms, anchor._is_of_another(c.sentence, c.terms, s.sentence, s.terms) as is_of_another
    from (select c.*, unnest(c.terms) as term from claims as c) as c
    full join (select s.*, unnest(s.terms) as term from said as s) as s using (term)  -- never planned as a nested loop
    where num_nulls(c.act, s.id) = 0
    group by c.act, c.sentence, c.terms, s.id, s.sentence, s.terms
    having count(distinct term) >= least(cardinality(c.terms), 2)
      and anchor._restates(c.sentence, c.terms, s.sentence, s.terms, count(distinct term))
    union
    select a.id, s.id, s.sentence, s.terms, false from acts as a join said as s on s.gist = any (a.gists)
  ),
  echoes as materialized (
    select distinct a.id as act, s.id, m.terms
    from matches as m
    join acts as a on a.id = m.act,
      lateral (select e.* from anchor.entries as e where e.workspace_id = a.workspace_id and e.id = m.id offset 0) as s
    where a.audience in ('owner', s.audience)
      and (s.audience = a.memory_audience
        or s.role = 'assistant' and (a.shared or s.audience = 'owner')
        or s.from_owner and a.memory_audience = 'owner')
      -- In a group, each member's "I" is another person.
      and (s.role = 'user' and (m.is_of_another or s.sender <> a.member and m.sentence ~* '^\W*(i|my)\M')) is not true
      and (s.at <= a.at or s.at < a.at + interval '10 minutes' and (
        m.sentence collate "default" ~* anchor._request_words() and m.sentence !~* '(n.t|not|never|before i) forget|vergiss nicht|n.oublie|no olvid'
        or s.role is distinct from 'user' and m.sentence ~* '\m(forgot|delet|eras|remov)'
      ))
  )
  select e.act, e.id from echoes as e
  union
  select e.act, reply from echoes as e, anchor._echoing_replies(e.id, e.terms) as reply
$$;
