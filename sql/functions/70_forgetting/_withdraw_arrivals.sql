-- Applies the standing forgettings to entries that have just arrived or come back: a backlog, an import, a restore, the
-- turn that asked to forget. Only those that have a forgetting's clues are read.
create or replace function anchor._withdraw_arrivals(ids uuid[]) returns void
language plpgsql volatile set plan_cache_mode = force_generic_plan set jit = off as $$
declare
  v_workspace uuid := anchor._workspace();
  v_acts uuid[];
  v_ids uuid[];
  v_facts_stand boolean[];
  v_terms text[];
begin
  with arrived as materialized (
    select e.id, e.at, e.corpus, e.sender, e.document_id, e.position, d.path
    from unnest(ids) as wanted (id),
      lateral (select e.* from anchor.entries as e where e.workspace_id = v_workspace and e.id = wanted.id offset 0) as e,
      lateral (select d.path from anchor.documents as d where d.workspace_id = v_workspace and d.document_id = e.document_id offset 0) as d
    where e.forgotten_at is null
  ),
  acts as materialized (
    select f as act, f.* from anchor.forgettings as f
    where f.workspace_id = v_workspace and f.at > (select min(a.at) from arrived as a) - interval '1 hour'
  ),
  suspects as materialized (
    select f.id as act, p.id
    from (select f.id, f.at, f.clues_needed, unnest(f.clues) as clue from acts as f) as f
    full join (  -- never planned as a nested loop
      select a.id, a.at, anchor._clue(string_to_table(p.terms, ' ')) as clue from arrived as a, lateral (
        select p.terms from anchor.passages as p
        where p.workspace_id = v_workspace and p.document_id = a.document_id and p.position = a.position offset 0
      ) as p
    ) as p using (clue)
    where coalesce(p.at < f.at + interval '1 hour', false)
    group by f.id, f.clues_needed, p.id
    having count(distinct clue) >= f.clues_needed
  ),
  -- terms is what an entry repeats, or null where nothing of it may stay.
  due (act, id, terms) as materialized (
    select x.* from anchor._echoes(
      array(select f.act from acts as f where f.id in (select s.act from suspects as s)), array(select distinct s.id from suspects as s)
    ) as x
    where exists (select from suspects)
    union all
    select f.id, a.id, null from (select f.* from acts as f where f.memory_id is null offset 0) as f
    join arrived as a on a.corpus = 'sessions' and a.at <= f.at and (f.everything or f.path = a.path or f.sender = a.sender)
    union all
    select f.id, linked.id, nullif(anchor._forgotten_terms(f.act), '{}')
    from (
      select (anchor._entry((t).entry_id)).forgetting, t
      from (select a.path, min(a.at) as first, max(a.at) as last from arrived as a group by a.path) as a, lateral (
        select t from anchor.turns as t
        where t.workspace_id = v_workspace and t.path = a.path and t.at between a.first - interval '1 hour' and a.last + interval '1 hour'
        offset 0
      ) as turn (t)
      offset 0
    ) as turn
    join acts as f on f.id = turn.forgetting, anchor._turn_messages(turn.t) as linked (id)
    where (anchor._entry(linked.id)).forgotten_at is null
    union all
    select f.id, a.id, v.terms
    from arrived as a, lateral (select v.* from anchor.evidence as v where v.workspace_id = v_workspace and v.message = a.id offset 0) as v
    join acts as f on f.memory_id = v.memory_id
  )
  select array_agg(d.act), array_agg(d.id), array_agg(d.facts_stand), array(select distinct unnest(d.terms) from due as d)
  into v_acts, v_ids, v_facts_stand, v_terms
  from (select d.*, bool_and(d.terms is not null) over (partition by d.id) as facts_stand from due as d) as d;

  if v_ids is not null then
    perform anchor._derive_others(array(select distinct d.id from unnest(v_ids, v_facts_stand) as d (id, stands) where d.stands), v_terms);
    perform anchor._withdraw(due.act, due.ids) from (
      select (select f from anchor.forgettings as f where f.workspace_id = v_workspace and f.id = d.act) as act, array_agg(d.id) as ids
      from unnest(v_acts, v_ids) as d (act, id)
      group by d.act
    ) as due
    order by (due.act).at;
  end if;
end
$$;
