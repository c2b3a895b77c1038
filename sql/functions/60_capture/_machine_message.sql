-- The origin of a message that OpenClaw wrote to start a turn of its own, or of a reply that it shows to nobody.
create or replace function anchor._machine_message(role text, content text) returns text
language sql immutable parallel safe as $$
  select case
    when role = 'assistant' then
      case when length(content) < 30 and content collate "C" ~ '^\W*(HEARTBEAT_OK|NO_REPLY|ANNOUNCE_SKIP|REPLY_SKIP)\W*$' then 'silent' end
    when content ^@ any ('{[OpenClaw heartbeat poll],Read HEARTBEAT.md if it exists,Follow the heartbeat monitor scratch}') then 'heartbeat'
    when content ^@ any ('{[OpenClaw cron wake],[cron:}') then 'cron'
  end
$$;
