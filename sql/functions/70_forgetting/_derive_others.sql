-- Extraction never reads a forgotten message. So one that is about to go for repeating a fact gives up its other facts now.
create or replace function anchor._derive_others(messages uuid[], forgotten_terms text[]) returns void
language plpgsql volatile as $$
declare
  v_proposals anchor._proposal[] := array(
    select p from unnest(anchor._extract(messages)) as p
    where not (forgotten_terms && anchor._terms(p.value) or forgotten_terms <@ anchor._terms(p.content))
  );
begin
  -- A capture shares the workspace, and two that asked for it alone would deadlock. Both need this lock to withdraw anyway.
  perform pg_advisory_xact_lock(anchor._index_lock(anchor._scope())) where v_proposals <> '{}';
  perform anchor._accept_all(v_proposals, 'rules', alone => false);
end
$$;
