-- Takes out what the host or Anchor wrapped around a person's words: recalled memories and channel metadata.
create or replace function anchor._clean_message(value text) returns text
language sql immutable parallel safe as $$
  select btrim(
    case
      when strpos(value, '<') = 0 and strpos(value, '```json') = 0 and strpos(value, '[') <> 1 then value
      else regexp_replace(regexp_replace(regexp_replace(regexp_replace(value collate "C",
        -- Spelled out, since a back reference takes minutes over tags that do not pair.
        '(?:<anchor-memories>.*</anchor-memories>|<relevant-memories>.*</relevant-memories>'
        '|<cogmem_memories>.*</cogmem_memories>|<hindsight_memories>.*</hindsight_memories>){1,1}?', '', 'g'),
        '(?:<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*<<<END_OPENCLAW_INTERNAL_CONTEXT>>>){1,1}?', '', 'g'),
        '(?:(?:^|\n)[^\n]{0,80}(?:\(untrusted[^\n]{0,40}\)|⟦openclaw:ctx⟧)[^\n]{0,80}\n```json\r?\n.*\n```){1,1}?', '', 'g'),
        '^\s*\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^]\n]{0,20}\]', '')
    end,
    E' \t\r\n'
  )
$$;
