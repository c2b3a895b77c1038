create or replace function anchor.claim_messages(
  daily_tokens integer, out document integer, out through integer, out messages jsonb, out keys text[], out capped boolean
)
language plpgsql volatile set search_path = '' set jit = off as $$
declare
  v_workspace uuid := anchor._scope();
  v_after integer;
  v_audience text;
begin
  perform anchor._begin_extraction();
  select coalesce(sum(a.count), 0) >= daily_tokens into capped from anchor.activity as a
  where a.workspace_id = v_workspace and a.kind = 'extraction' and a.at > now() - interval '24 hours';
  -- The newest session first, so that a backlog does not hold up today's talk. One that failed goes last.
  select u.document_id, u.position into document, v_after from anchor._unread('model') as u
  where not capped and coalesce(u.leased_until <= now(), true)
  order by u.leased_until nulls first, u.document_id desc
  limit 1;
  if not found then
    return;
  end if;
  insert into anchor.extraction (extractor, document_id, leased_until) values ('model', document, now() + interval '5 minutes')
  on conflict (workspace_id, extractor, document_id) do update set leased_until = excluded.leased_until;

  -- One audience's words to a prompt, so that the model cannot put one person's secret into another's memory.
  with waiting as (
    select e.*, left(e.content, 4000) as text, e.role = 'user' and e.forgotten_at is null as is_read
    from anchor.entries as e
    where e.workspace_id = v_workspace and e.document_id = document and e.position between v_after + 1 and v_after + 40
  ),
  measured as (
    select w.*, coalesce(sum(length(w.text)) filter (where w.is_read) over so_far, 0) <= 8000
      and bool_and(w.audience = (select f.audience from waiting as f order by f.position limit 1)) over so_far as fits
    from waiting as w
    window so_far as (order by w.position)
  )
  select coalesce(max(m.position), v_after + 1), min(m.audience), coalesce(jsonb_agg(jsonb_build_object(
    'id', m.id, 'speaker', m.speaker, 'date', (m.at at time zone anchor._time_zone())::date, 'text', m.text
  ) order by m.position) filter (where m.is_read), '[]')
  into through, v_audience, messages
  from measured as m
  where m.fits;

  keys := array(
    select split_part(v.canonical_key, '@', 1) from anchor._visible as v
    where v.corpus = 'memory' and v.audience = v_audience and v.canonical_key is not null
    order by v.updated_at desc limit 50
  );
end
$$;

comment on function anchor.claim_messages is
'Leases the next messages of one session to a model for five minutes, with the keys in use. It gives no document when
none waits, or when daily_tokens were spent in the last 24 hours. Answer with propose.';
