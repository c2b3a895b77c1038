-- The entry at an address, if the caller may read it and it passes the filters.
create or replace function anchor._admitted(address bigint, f anchor._filters) returns setof anchor._readable
language sql stable as $$
  select v.*
  from anchor._readable as v
  where v.document_id = (address >> 32)::integer and v.position = ((address >> 10) & 4194303)::integer
    and v.forgotten_at is null and case
      when v.head_id is null and coalesce(v.expires_at > statement_timestamp(), true) then true
      -- What no longer holds is found on request, in memories alone, and only by those who may change it.
      else (f.history or v.expires_at > f.as_of) and v.type is not null and anchor._audience() in ('owner', v.audience)
    end
    and array_position(f.corpora, v.corpus) > 0
    and (f.since is null or v.at >= f.since) and (f.until is null or v.at < f.until)
    and (f.kinds is null or array[v.corpus, v.type] && f.kinds)
    and (f.tag is null or f.tag = any (v.tags))
    and (f.speaker is null or lower(f.speaker) in (lower(v.speaker), v.role) or f.speaker = v.sender)
    and (f.documents is null or v.document_id = any (f.documents))
    and (f.live_document is null or v.document_id <> f.live_document or v.at < f.live_since)
  limit 1
$$;
