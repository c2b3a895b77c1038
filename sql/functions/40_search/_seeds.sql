-- The best passages of some corpora, whose lists have the given sizes. Lists are read rarest first, within a
-- budget of postings. More are read only while the candidates cannot be told apart, or too few pass the filters.
create or replace function anchor._seeds(
  q anchor._query, f anchor._filters, w anchor._weights, corpora text[], sizes integer[], most integer
) returns anchor._seed[]
language plpgsql stable as $$
declare
  v_terms integer := cardinality(sizes);
  v_read integer := 0;
  v_postings float8 := 0;
  v_expected float8 := q.passages;  -- passages that would have every word read so far, by chance
  v_seen integer[] := '{}';
  v_checked boolean := corpora <> '{sessions}' or anchor._caller() ?| '{visibleSessions,onlyAgent}'
    or num_nonnulls(f.since, f.until, f.kinds, f.tag, f.speaker, f.live_document) > 0;
  v_fetched integer := case when v_checked then most * 2 else most end;
  v_blocks integer := case when v_terms = 1 and q.dates is null then ceil(w.postings / 128) end;
  v_scan record;
  v_seeds anchor._seed[];
begin
  while v_read < v_terms and (v_postings + sizes[v_read + 1] <= w.postings or v_postings = 0 or v_expected > most) loop
    v_read := v_read + 1;
    v_postings := v_postings + sizes[v_read];
    if sizes[v_read] > 0 and q.words[v_read] <> all (v_seen) then
      v_expected := v_expected * sizes[v_read] / q.passages;
      v_seen := v_seen || q.words[v_read];
    end if;
  end loop;

  loop
    v_scan := anchor._scan_lists(q, f, w, corpora, v_read, v_blocks, v_fetched);
    v_seeds := v_scan.seeds;
    if v_checked then
      v_seeds := array(
        select s from unnest(v_seeds) as s, lateral (select from anchor._admitted(s.address, f)) as a limit most);
    end if;
    if coalesce(cardinality(v_seeds), 0) < most and v_scan.matches > v_fetched then
      v_fetched := least(v_fetched * 32::bigint, 100000000);
    elsif coalesce(cardinality(v_seeds), 0) < most / 4 and (v_read < v_terms or sizes[1] > v_blocks * 128) then
      v_read := v_terms;
      v_blocks := null;
    elsif v_scan.full_matches >= most and v_read < v_terms then
      v_read := least(v_read * 2, v_terms);
    else
      return v_seeds;
    end if;
  end loop;
end
$$;
