-- Splits a path or citation. An archived transcript's name leads to its session.
create or replace function anchor._parse_lookup(
  lookup text, out path text, out first_line integer, out last_line integer
)
language sql immutable parallel safe as $$
  select regexp_replace(regexp_replace(btrim(lookup), '^\./|#L\d{1,9}(-L?\d{1,9})?$', '', 'g'), '(\.jsonl)\.(reset|deleted)\.[^/]*$', '\1'),
    lines[1]::integer,
    coalesce(lines[2], lines[1])::integer
  from regexp_match(btrim(lookup), '#L(\d{1,9})(?:-L?(\d{1,9}))?$') as lines
$$;
