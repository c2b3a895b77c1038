create or replace function anchor.insight_accept(inout id uuid, out kind text)
language plpgsql volatile set search_path = '' set jit = off as $$
declare
  v_insight anchor.insight := anchor._settle(id, 'accept');
  v_first text := v_insight.sources -> 0 ->> 'id';
begin
  kind := v_insight.kind;
  if kind = 'upcoming' then
    perform anchor.lane_set(v_first, 'working') from anchor._own_memories as m
    where m.id = v_first::uuid and coalesce(m.in_lane, '') in ('', 'working');
    return;
  elsif kind = 'duplicate' then
    -- The one that stays must do all that the one that goes did.
    perform anchor.memory_edit(
      b.id::text, importance => greatest(a.importance, b.importance), pinned => a.pinned or b.pinned, shared => a.shared or b.shared,
      expires_at => case when a.expires_at > b.expires_at then a.expires_at end, permanent => a.expires_at is null
    )
    from anchor._visible as a, anchor._visible as b
    where a.id = v_first::uuid and b.id = (v_insight.sources -> 1 ->> 'id')::uuid;
  end if;
  perform anchor.memory_edit(v_first, expires_at => anchor._now());
end
$$;

comment on function anchor.insight_accept is
'Acts on an insight. The earlier of two contradicting or duplicate memories ends, as does a stale task, and stays as
history. A date that is coming up joins the working lane.';
