-- The extractor that needs no model: what people say outright of themselves. It prefers silence to junk.
create or replace function anchor._extract(messages uuid[]) returns anchor._proposal[]
language sql stable as $$
  with said as materialized (
    select m.id, m.at, m.document_id, m.position, m.content = lower(m.content) as is_lower_case, c.n, c.clause,
      regexp_replace(c.clause collate "C", '^(?:(?:oh|ok|okay|well|also|and|actually|anyway|by the way|btw|fyi|hi|hey|no|yes|sorry|please|'
        'correction|update|(?:good|big) news)[,:]? )*(?:(?:remember|note|keep in mind|don.t forget)(?: that|[:,]) )?', '', 'i') as quote
    from unnest(messages) as wanted (id),
      lateral (select m.* from anchor.entries as m where m.workspace_id = anchor._scope() and m.id = wanted.id offset 0) as m,
      anchor._clauses(m.content) with ordinality as c (clause, n)
    where m.role = 'user' and m.forgotten_at is null and length(c.clause) between 8 and 300
      and c.clause collate "C" ~* '\m(i|im|my|we|me|our|remember|mind|forget|always|never)\M'
  ),
  spelled as materialized (
    select s.*, s.quote ~* '\m(no longer|any ?more)\M' as is_over, anchor._plain_english(s.quote) as plain,
      s.quote <> s.clause
        and s.clause ~* '\m(remember|keep in mind|don.t forget)(:| that (?!(time|day|night|one|you)\M)|, (?=(i|my|our)\M))' as is_asked
    from said as s
  ),
  cued as materialized (
    select s.*, r.*
    from (select s.*, string_to_array(lower(s.plain) || case when s.is_asked then ' (asked)' else '' end, ' ') as words from spelled as s offset 0) as s
    join anchor._rules() as r on s.words && r.cues
    -- PostgreSQL keeps only 32 patterns compiled.
    order by r.rank
  ),
  matched as materialized (
    select c.*, regexp_match(c.plain collate "C", c.pattern, 'i') as groups from cued as c
  ),
  valued as (
    select m.*, case when m.plain ~* '\mis my \w+$' and m.is_name then split_part(m.plain, ' is my ', 1)
      else m.groups[cardinality(m.groups)] end as value
    from matched as m
    where m.groups is not null
  ),
  chosen as (
    select distinct on (v.id, v.n) v.* from valued as v
    -- A pronoun points at something that the memory would not hold.
    where (v.key = 'note:' or coalesce(v.value, '') !~* '\m(it|its|this|that|these|those|them|they|their|you|your|ya|u|him|her|here|there|one|both|some|such|so|much)\M')
      and (not v.is_name or v.value collate "C" ~ '^(?:the |\d{4} )?(?!I\M)[A-ZÀ-ÞĀ-ž]'
        or v.is_lower_case and v.key in ('home', 'car') and v.value ~ '^(?!fear|hope|denial|bed|lot)\w+$')
    order by v.id, v.n, v.rank
  )
  select coalesce(array_agg((
    c.id, c.quote, c.quote,
    replace(c.key, '\1', replace(lower(coalesce(c.groups[1], '')), ' ', '_')) || case when c.key like '%:' then
      left(array_to_string(array(select unnest(anchor._terms(c.value)) collate "C" order by 1), '-'), 120) else '' end,
    coalesce(c.value, ''), c.type,
    array(select m[1] from regexp_matches(c.value collate "C", '\m(?!I\M)[A-ZÀ-Þ][^\s,.]*(?: (?!I\M)[A-ZÀ-Þ][^\s,.]*)*', 'g') as m),
    anchor._dates_named(c.quote, (c.at at time zone anchor._time_zone())::date), c.ends or c.is_over and c.key <> 'note:'
  )::anchor._proposal order by c.at, c.document_id, c.position, c.n), '{}')
  from chosen as c
  where c.key not like '%:' or anchor._terms(c.value) <> '{}'
$$;
