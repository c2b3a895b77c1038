create or replace function anchor.memory_get(
  lookup text, from_line integer default null, line_count integer default null,
  out status text, out path text, out text text, out "from" integer, out lines integer,
  out truncated boolean, out next_from integer
)
language plpgsql stable set search_path = '' as $$
declare
  v_named record := anchor._parse_lookup(lookup);
  v_document integer := anchor._document_at(v_named.path);
  v_entry record;
  v_numbers integer[];
  v_lines text[];
begin
  if lookup is null or from_line < 1 or line_count < 1 then
    perform anchor._refuse('invalid_input', 'a lookup is needed, and lines count from 1', 'Give an id, path or citation.');
  end if;
  path := v_named.path;
  if v_document is null and path <> 'MEMORY.md' then
    select r.document_id, r.path, r.corpus, r.first_line, r.last_line into v_entry
    from anchor._resolve(lookup) as r where r.forgotten_at is null;
    v_document := v_entry.document_id;
    path := coalesce(v_entry.path, path);
    if v_entry.corpus in ('sessions', 'daily') then
      v_named.first_line := v_entry.first_line;
      v_named.last_line := v_entry.last_line;
    end if;
  end if;
  "from" := greatest(coalesce(from_line, v_named.first_line), 1);
  line_count := least(coalesce(line_count, case when v_named.last_line >= "from" then v_named.last_line - "from" + 1 end, 120), 2000);

  if path = 'MEMORY.md' then
    v_lines := anchor._lines(coalesce(nullif(rtrim((anchor.memory_snapshot()).text, E'\n'), ''), '# Memory'));
    v_numbers := array(select generate_series("from", cardinality(v_lines)));
    v_lines := v_lines["from":];
  elsif exists (select from anchor._visible as v where v.document_id = v_document) then
    select array_agg(n.number), array_agg(n.line) into v_numbers, v_lines
    from anchor._numbered_lines(v_document, "from", line_count + 1) as n;
  elsif exists (
    -- What has expired is read only by the citation that a search of the history gives.
    select from anchor._records as r
    where r.document_id = v_document and (r.status = 'superseded' or r.corpus = 'memory' and v_named.first_line is not null)
  ) then
    select anchor._lines(
      anchor._attributed(anchor._body(r.title, r.content), r.audience, r.from_owner, r.speaker, r.sender)
      || coalesce(anchor._outdated(r.id, r.expires_at, null, null), '')
    ) into v_lines from anchor._readable as r where r.document_id = v_document;
    v_numbers := array(select generate_series("from", cardinality(v_lines)));
    v_lines := v_lines["from":];
  else
    select 'not_found', '', 0, false into status, text, lines, truncated;
    return;
  end if;

  with measured as (
    select l.number, l.line, l.n,
      l.number - "from" < line_count
        and (sum(length(l.line) + 1) over (order by l.number) <= 12000 or l.number = v_numbers[1]) as fits
    from unnest(v_numbers, v_lines) with ordinality as l (number, line, n)
  )
  select 'ok', coalesce(string_agg(m.line, E'\n' order by m.n) filter (where m.fits), ''),
    count(*) filter (where m.fits), min(m.number) filter (where not m.fits)
  into status, text, lines, next_from
  from measured as m;
  truncated := next_from is not null;
end
$$;

comment on function anchor.memory_get is
'Reads an excerpt of MEMORY.md, a memory, an article, a daily note or a session, given a path, citation, id or canonical key.
An excerpt is 120 lines unless told otherwise, and at most 12,000 characters; next_from says where to go on.
  select text from anchor.memory_get(''MEMORY.md'');';
