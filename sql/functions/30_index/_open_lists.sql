-- Every term with its count, and the postings that are not in a block yet.
create or replace view anchor._open_lists with (security_invoker) as
select workspace_id, term, corpus, audience, passages, addresses, traits from anchor.vocabulary
union all
select workspace_id, term, corpus, audience, passages, addresses, traits from anchor.pending_postings;
