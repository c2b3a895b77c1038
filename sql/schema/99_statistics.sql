-- Planner statistics keep samples of a column's values, where a purge could not reach them.
alter table anchor.entries
  alter content set statistics 0, alter title set statistics 0, alter canonical_key set statistics 0,
  alter tags set statistics 0, alter entities set statistics 0, alter speaker set statistics 0;
alter table anchor.audit alter before set statistics 0, alter after set statistics 0;
alter table anchor.evidence alter terms set statistics 0;
alter table anchor.passages alter terms set statistics 0;
alter table anchor.pending_postings alter term set statistics 0;
alter table anchor.vocabulary alter term set statistics 0;
alter table anchor.postings alter term set statistics 0;
alter table anchor.edges
  alter source set statistics 0, alter relation set statistics 0, alter target set statistics 0,
  alter source_name set statistics 0, alter target_name set statistics 0;
