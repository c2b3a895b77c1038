-- The best passages of some corpora, whose lists have the given sizes. Lists are read rarest first, within a
-- budget of postings. The budget gives way when too few passages pass the filters.
create or replace function anchor._seeds(
  q anchor._query, f anchor._filters, w anchor._weights, corpora text[], sizes integer[], most integer
) returns anchor._seed[]
language plpgsql stable set enable_sort = off as $$
declare
  v_terms integer := cardinality(sizes);
  v_checked boolean := corpora <> '{sessions}' or anchor._caller() ?| '{visibleSessions,onlyAgent}'
    or num_nonnulls(f.since, f.until, f.kinds, f.tag, f.speaker, f.documents, f.live_document) > 0;
  v_fetched integer := case when v_checked then most * 1.5 else most end;
  v_read record := anchor._lists_within(sizes, w.postings, most);
  v_scored integer;
  v_blocks integer;
  v_stretches bigint[];
  v_found anchor._seed[];
  v_seeds anchor._seed[];
begin
  if v_read.postings > w.postings + most and q.dates is null then
    v_blocks := ceil(w.postings / 500);  -- of a word this common, the newest will do
  end if;
  loop
    if corpora = '{sessions}' and (v_read.postings > v_fetched * 12.0 or v_read.terms < v_terms) then
      v_stretches := anchor._best_stretches(q, f, w, v_read.terms, v_blocks, v_fetched);
      v_scored := greatest(v_read.terms, (anchor._lists_within(sizes, w.probes, most)).terms);
    else
      v_stretches := null;
      v_scored := v_read.terms;
    end if;
    v_found := anchor._scan_lists(q, f, w, corpora, v_scored, v_blocks, v_stretches, v_fetched);
    v_seeds := v_found;
    if v_scored < v_terms or v_blocks is not null or v_stretches is not null then
      v_seeds := anchor._meetings(q, f, w, corpora, sizes, v_fetched / 3);
      v_seeds := v_seeds[:5] || v_found || v_seeds[6:];
    end if;
    if not v_checked then
      return v_seeds;
    end if;
    v_seeds := array(
      select s from unnest(v_seeds) as s, lateral (select from anchor._admitted(s.address, f)) as a limit most * 2);
    if cardinality(v_seeds) < most and cardinality(v_found) = v_fetched
      and corpora = '{sessions}' and f.documents is null and anchor._caller() ?| '{visibleSessions,onlyAgent}'
    then
      f.documents := array(
        select d.document_id from anchor.documents as d
        where d.workspace_id = q.workspace_id and anchor._session_allowed(anchor._caller(), d.agent, d.session_key));
    elsif cardinality(v_seeds) < most and cardinality(v_found) = v_fetched then
      v_fetched := least(v_fetched * 32::bigint, 1000000000);
    elsif cardinality(v_seeds) < most / 2 and (v_read.terms < v_terms or v_blocks is not null) then
      v_read := anchor._lists_within(sizes, 'infinity', most);
      v_blocks := null;
    else
      return v_seeds;
    end if;
  end loop;
end
$$;
