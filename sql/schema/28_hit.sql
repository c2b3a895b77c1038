create type anchor.hit as (
  score double precision, snippet text, citation text, corpus text, path text, start_line integer, end_line integer,
  id uuid, message_id text, speaker text, at timestamptz, signals jsonb
);
