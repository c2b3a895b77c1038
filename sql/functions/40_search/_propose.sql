-- The passages worth scoring: the best by their words, the messages around the leading ones, what was said on
-- the dates asked about, and the nearest in meaning. A passage may come more than once.
create or replace function anchor._propose(
  q anchor._query, f anchor._filters, w anchor._weights, most integer, embedding jsonb
) returns anchor._seed[]
language plpgsql stable as $$
declare
  v_candidates integer := least(greatest(w.candidates, most * 1.2), 10000000);
  v_seeds anchor._seed[] := '{}';
begin
  -- Talk and notes are seeded apart, so that a million messages cannot crowd out a memory.
  if 0 < any (q.in_talk) then
    v_seeds := anchor._seeds(q, f, w, '{sessions}', q.in_talk, v_candidates);
    v_seeds := v_seeds || array(
      select anchor._seed_at(((s.address >> 10) + unnest('{-1,1,2}'::integer[])) << 10 | 1, s.session)
      from unnest(v_seeds[:least(v_candidates, w.candidates) * 0.75]) with ordinality as s
      where s.ordinality <= 24 or s.own = 0 or s.own >= (select max(own) * w.leads from unnest(v_seeds)));
  end if;
  if 0 < any (q.in_notes) then
    v_seeds := v_seeds || anchor._seeds(
      q, f, w, array_remove(f.corpora, 'sessions'), q.in_notes, greatest(v_candidates / 2, most));
  end if;
  if q.dates is not null then
    v_seeds := v_seeds || array(
      select anchor._seed_at(d.address, 0)
      from (select span from unnest(q.dates) as span order by span desc) as spans, lateral (
        select anchor._address(p.document_id, p.position, 1) as address
        from anchor.passages as p
        where p.workspace_id = q.workspace_id and p.passage = 1 and p.start = 1
          and p.at >= lower(span) and p.at < upper(span)
          and p.corpus = any (f.corpora) and (q.audiences is null or p.audience = any (q.audiences))
          and exists (select from anchor._admitted(anchor._address(p.document_id, p.position, 1), f) offset 0)
        order by p.at desc
        offset 0) as d
      limit greatest(most, v_candidates / 3));
  end if;
  if embedding is not null then
    v_seeds := v_seeds || array(
      select (m.address, 0, 0, 0, m.z, m.cosine)::anchor._seed
      from anchor._meanings(embedding, f.corpora, q.audiences, array(select s.address from unnest(v_seeds) as s)) as m);
  end if;
  return v_seeds;
end
$$;
