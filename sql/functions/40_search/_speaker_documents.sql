-- The documents in which a speaker or sender appears. Null for a role, and for one who says so much that any
-- search soon meets their words.
create or replace function anchor._speaker_documents(speaker text, corpora text[]) returns integer[]
language plpgsql stable as $$
declare
  v_many constant integer := 10000;
  v_terms text[] := anchor._name_terms(speaker);
begin
  return (
    select case when count(*) < v_many then coalesce(array_agg(distinct said.document_id), '{}') end
    from (
      select (unnest(l.addresses) >> 32)::integer
      from unnest(v_terms) as term, anchor._list(anchor._workspace(), '@' || term, corpora, null, null) as l
      union all
      select e.document_id from anchor.entries as e
      where e.workspace_id = anchor._workspace() and e.sender = _speaker_documents.speaker
      limit v_many
    ) as said (document_id)
    having v_terms <> '{}' and lower(speaker) not in ('user', 'assistant')
  );
end
$$;
