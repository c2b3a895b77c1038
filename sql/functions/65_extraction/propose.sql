create or replace function anchor.propose(
  proposals jsonb, document integer default null, through integer default null, tokens integer default 0,
  failures jsonb default '{}', out changed integer
)
language plpgsql volatile
set search_path = '' set plan_cache_mode = force_generic_plan set jit = off set enable_seqscan = off as $$
declare
  v_proposals anchor._proposal[] := array(select p from jsonb_populate_recordset(null::anchor._proposal, proposals) as p);
begin
  perform anchor._begin_extraction();
  changed := anchor._accept_all(v_proposals, 'model');
  perform anchor._reconcile(array(select p.message from unnest(v_proposals) as p)) where changed > 0;
  update anchor.extraction as x
  set position = greatest(x.position, through), leased_until = case when through is null then now() end
  where x.workspace_id = anchor._workspace() and x.extractor = 'model' and x.document_id = document;
  insert into anchor.activity (kind, count, skips) select 'extraction', tokens, failures where tokens > 0 or failures <> '{}';
end
$$;

comment on function anchor.propose is
'Offers memories, each {message, quote, content, key, type, entities?, dates?, ends?}. One is accepted only if its quote
is in that live message, and is otherwise counted as rejected. document and through end a lease from claim_messages;
with no through, its messages wait on. failures counts, by reason, what never became a proposal.';
