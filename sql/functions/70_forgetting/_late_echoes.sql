-- The new entries of a document that repeat a memory forgotten earlier. Only those with its clues are analysed.
create or replace function anchor._late_echoes(document anchor.documents, earliest timestamptz)
returns table (forgetting uuid, entry_id uuid)
language plpgsql stable set plan_cache_mode = force_generic_plan set jit = off as $$
declare
  v_acts uuid[];
  v_positions integer[];
begin
  select array_agg(distinct suspect.id), array_agg(distinct suspect.position) into v_acts, v_positions
  from (
    select f.id, p.position
    from (
      select f.id, f.at, f.clues_needed, unnest(f.clues) as clue from anchor.forgettings as f
      where f.workspace_id = document.workspace_id and f.at > earliest - interval '10 minutes'
    ) as f
    full join (  -- never planned as a nested loop
      select p.position, p.at, anchor._clue(string_to_table(p.terms, ' ')) as clue from anchor.passages as p
      where p.workspace_id = document.workspace_id and p.document_id = document.document_id and p.position > document.entry_count
    ) as p on p.clue = f.clue
    where coalesce(p.at < f.at + interval '10 minutes', false)
    group by f.id, f.clues_needed, p.position
    having count(distinct f.clue) >= f.clues_needed
  ) as suspect;
  if v_acts is not null then
    return query select * from anchor._echoes(v_acts, array(
      select (select e.id from anchor.entries as e
        where e.workspace_id = document.workspace_id and e.document_id = document.document_id and e.position = wanted)
      from unnest(v_positions) as wanted
    ));
  end if;
end
$$;
