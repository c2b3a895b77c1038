-- The one search behind memory_search and recall_context.
create or replace function anchor._rank(
  q anchor._query, f anchor._filters, w anchor._weights, most integer, embedding jsonb, explain boolean
) returns setof anchor.hit
language plpgsql stable as $$
declare
  v_seeds anchor._seed[] := anchor._propose(q, f, w, most, embedding);
begin
  if v_seeds = '{}' then
    return;
  elsif embedding is not null and not exists (select from unnest(v_seeds) as s where s.meaning is not null) then
    w := anchor._weights(false);
  end if;
  return query
  with summed as (
    select s.*, s.words + s.complete + s.phrase + s.neighbours + s.session + s.speaker + s.date + s.role
      + s.personal + s.memory + s.recency + s.meaning + s.nearby as sum
    from anchor._signals(q, f, w, v_seeds) as s
  ),
  ranked as (
    -- A message that only stands next to a match never comes first.
    select s.*,
      case when s.matches then s.sum else least(s.sum, 0.99 * max(s.sum) filter (where s.matches) over ()) end as total
    from summed as s
    order by total desc, s.at desc, s.address desc
    offset 0
  ),
  shown as (
    select r as signals, r.strength * (r.total / first_value(r.total) over (rows unbounded preceding)) ^ 2 as score,
      r.sum, r.start, r.length, v.id, v.path, v.first_line, v.last_line, v.corpus, v.at, v.message_id, v.role,
      v.speaker, v.sender, v.audience, v.from_owner, v.title, v.content,
      case when v.corpus = 'sessions' then 300 else 700 end as width,
      -- The test spares most hits a call.
      case when v.expires_at is not null
        or exists (select from anchor.evidence as e where e.workspace_id = q.workspace_id and e.message = v.id offset 0)
      then anchor._outdated(v.id, v.expires_at, v.role, f.as_of) end as outdated,
      row_number() over (rows unbounded preceding) as place
    from ranked as r, anchor._admitted(r.address, f) as v
    limit most
  ),
  -- The outdated counts half beside the rest. The best score stays, since it says how well the question was matched.
  demoted as (
    select s.*, s.score * case when s.outdated is null then 1 else 0.5 end as worth from shown as s
  )
  select round(h.worth * max(h.score) over () / greatest(max(h.worth) over (), 1e-9) * 10000) / 10000,
    anchor._attributed(anchor._body(left(h.title, 200), case
      when h.length <= h.width and octet_length(h.content) <= 800 then h.content
      else anchor._snippet(h.content, h.start, h.length, h.width, q.terms, q.weights)
    end), h.audience, h.from_owner, h.speaker, h.sender) || coalesce(h.outdated, ''),
    anchor._citation(h.path, h.first_line, h.last_line), h.corpus, h.at, h.path, h.first_line, h.last_line,
    h.id, h.message_id, h.role, coalesce(h.speaker, h.role),
    case when explain then (
      select jsonb_object_agg(s.key, round((s.value::float8 / h.sum * h.score)::numeric, 4))
      from jsonb_each(to_jsonb(h.signals) - '{address,start,length,at,strength,sum,matches,total}'::text[]) as s
      where s.value::float8 > 0
    ) end
  from demoted as h
  order by 1 desc, h.place;
end
$$;
