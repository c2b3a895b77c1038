create or replace function anchor._audit_image(entry jsonb) returns jsonb
language sql immutable parallel safe as $$
  select jsonb_strip_nulls(
    entry - '{workspace_id,user_id,id,fingerprint,gist,confirmed_at,document_id,position,first_line,last_line}'::text[]
  )
$$;
