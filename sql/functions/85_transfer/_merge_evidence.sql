-- New evidence may show that an arrival came from a message that is forgotten here, or backs a memory that is.
create or replace function anchor._merge_evidence(rows jsonb) returns void
language plpgsql volatile as $$
declare
  v_added anchor.evidence[];
begin
  with added as (
    insert into anchor.evidence as v
    select (jsonb_populate_record(n, case when gone.purged then '{"terms": null}' else '{}' end::jsonb)).*
    from jsonb_populate_recordset(null::anchor.evidence, rows) as n, anchor._entry(n.message) as m,
      lateral (select (anchor._entry(n.memory_id)).content is null or m.content is null and m.forgetting is not null) as gone (purged)
    on conflict do nothing
    returning v
  )
  select array_agg(a.v) into v_added from added as a;
  perform anchor._withdraw(f, d.messages)
  from (
    select act, array_agg(v.message) as messages
    from unnest(v_added) as v, unnest(array[(anchor._entry(v.message)).forgetting, (anchor._entry(v.memory_id)).forgetting]) as act
    group by act
  ) as d
  join anchor.forgettings as f on f.workspace_id = anchor._workspace() and f.id = d.act;
end
$$;
