-- Why a whole batch is not a conversation with a person, or null.
create or replace function anchor._machine_turn(session_key text, trigger text) returns text
language sql stable parallel safe as $$
  select case
    when anchor._caller() -> 'incognito' = 'true' or strpos(session_key, ':incognito-') > 0 then 'incognito'
    when trigger not in ('user', 'manual') then trigger
    else substring(session_key from '^(?:agent:[^:]+:)?(?:.*:(?=active-memory:))?(cron|subagent|heartbeat|hook|active-memory|internal-session-effects)(?::|$)')
  end
$$;
