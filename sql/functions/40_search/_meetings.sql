-- The passages in which a query's first common word meets most of the others. This finds the one message that
-- has three everyday words together. A posting costs only a probe here, so far more lists can be read.
create or replace function anchor._meetings(
  q anchor._query, f anchor._filters, w anchor._weights, corpora text[], sizes integer[], most integer
) returns anchor._seed[]
language plpgsql stable as $$
declare
  v_terms integer := cardinality(sizes);
  v_base integer := 1;
  v_term text;
  v_last integer;
  v_needed integer;
  v_postings float8 := 0;
  v_expected float8;  -- passages that would have all the words by chance
  v_speakers integer[] := q.speaker_hashes;
  v_days int4multirange := q.days;
  v_seeds anchor._seed[];
  v_level integer;
begin
  while sizes[v_base] <= most * 2 loop
    v_base := v_base + 1;
  end loop;
  if (v_base < v_terms) is not true then
    return null;
  end if;
  v_expected := sizes[v_base];
  v_last := v_base;
  v_term := q.terms[v_base];
  -- The budget gives way only for a query with no rarer word, and only to the words that carry it.
  v_needed := case when 0 = all (sizes[:v_base - 1]) then (
    select max(t.n) from unnest(q.weights, q.in_talk, q.in_notes) with ordinality as t (weight, talk, notes, n)
    where t.weight >= 0.9 * anchor._idf(t.talk + t.notes, q.passages)) end;
  if sizes[v_base] > w.probes and (v_needed > v_base) is not true then
    return null;
  end if;
  -- Fetching a passage costs as much as a hundred probes.
  while v_postings + sizes[v_last + 1] <= w.probes
    or v_last < v_needed and v_expected > greatest(most, least(sizes[v_last + 1] / 200, 200))
  loop
    v_last := v_last + 1;
    v_postings := v_postings + sizes[v_last];
    if sizes[v_last] > 0 and array_position(q.words, q.words[v_last]) = v_last then
      v_expected := v_expected * sizes[v_last] / q.passages;
    end if;
  end loop;
  if v_last < v_needed then
    most := greatest(most, v_expected * 2);
  end if;

  while v_last > v_base loop
    with best as (
      select p.address, bit_count((bit_or(p.bits) | q.bits[v_base])::bit(64)) as covered
      from anchor._postings(q, f, corpora, v_base + 1, v_last, null) as p
      where (p.address in (
        select unnest(l.addresses) from anchor._list(q.workspace_id, v_term, corpora, q.audiences, null) as l)) is true
      group by p.address
      order by covered desc, max(p.traits) >> 15 <@ v_days desc, (max(p.traits) >> 8) & 127 = any (v_speakers) desc,
        max(p.traits) & 63 desc, max(p.traits) >> 15 desc, p.address desc
      limit most
    )
    select array_agg(anchor._seed_at(b.address, b.covered * q.bit_weight)),
      count(*) filter (where b.covered = (select covered from best limit 1))
    into v_seeds, v_level
    from best as b;
    -- Words that go together (New York) tell passages apart less well than chance says.
    exit when v_level < most or (v_last < v_needed) is not true;
    v_last := least(v_last * 2, v_needed);
  end loop;
  return v_seeds;
end
$$;
