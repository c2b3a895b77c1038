-- Of the candidates, those that repeat a forgotten memory, with the replies that take it up. Only what was said
-- before the forgetting counts, and the request to forget itself: a fact may be stated anew.
create or replace function anchor._echoes(forgettings uuid[], candidates uuid[])
returns table (forgetting uuid, entry_id uuid)
language sql stable as $$
  with acts as materialized (
    select f.*, m.audience as memory_audience, m.shared
    from unnest(forgettings) as wanted (id),
      lateral (select f.* from anchor.forgettings as f where f.workspace_id = anchor._scope() and f.id = wanted.id offset 0) as f,
      lateral (select m.* from anchor.entries as m where m.workspace_id = f.workspace_id and m.id = f.memory_id offset 0) as m
  ),
  claims as materialized (
    select a.id as act, row_number() over () as n, c.* from acts as a, anchor._memory_claims(a.memory_id) as c
  ),
  said as materialized (
    select e.id, e.at, e.audience, e.role, e.from_owner, row_number() over () as n, c.*
    from unnest(candidates) as wanted (id),
      lateral (select e.* from anchor.entries as e where e.workspace_id = anchor._scope() and e.id = wanted.id offset 0) as e,
      anchor._claims(e.content) as c
  ),
  overlaps_ as materialized (
    select c.n as claim, s.n as said, count(*) as in_common
    from (select c.n, unnest(c.terms) as term from claims as c) as c
    join (select s.n, unnest(s.terms) as term from said as s) as s on s.term = c.term
    group by c.n, s.n
    having count(*) > 1
  ),
  matches as materialized (
    select c.act, s.n, c.terms
    from overlaps_ as o join claims as c on c.n = o.claim join said as s on s.n = o.said
    where anchor._restates(c.sentence, c.terms, s.sentence, s.terms, o.in_common)
    union
    select a.id, s.n, s.terms from (select a.id, unnest(a.gists) as gist from acts as a) as a join said as s on s.gist = a.gist
  ),
  echoes as materialized (
    select a.id as act, s.id, m.terms
    from matches as m join said as s on s.n = m.n join acts as a on a.id = m.act
    where a.audience in ('owner', s.audience)
      and (s.audience = a.memory_audience
        or s.role = 'assistant' and (a.shared or s.audience = 'owner')
        or s.from_owner and a.memory_audience = 'owner')
      and (s.at <= a.at or s.at < a.at + interval '10 minutes' and s.sentence ~* '\m(forg[eo]t|delete|erase|remove)'
        and s.sentence !~* '(n.t|not|never) forget')
  )
  select e.act, e.id from echoes as e
  union
  select e.act, reply from echoes as e, anchor._echoing_replies(e.id, e.terms) as reply
$$;
