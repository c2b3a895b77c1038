-- The home, car or employer that a text gives for its writer, if it says nothing else.
create or replace function anchor._changeable_fact(content text, title text) returns table (key text, terms text[], cues text[])
language sql stable as $$
  select r.key, anchor._terms(m[1]), r.cues
  from anchor._plain_english(regexp_replace(
      -- Under another heading, "Lives in Ghent" may be about anyone.
      case when content ~* '^(lives|drives|works) ' and coalesce(title ~* '\m(me|user|owner)$', true) then 'User ' else '' end
        || regexp_replace(rtrim(content, E'.! \n'), '^now,? ', '', 'i'),
      '^(?:the )?(?:user|owner) ((?:now )?)(?:has )?(live|drive|work|moved)s?\M', 'I \1\2', 'i'
    )) as plain,
    anchor._rules() as r, regexp_match(plain collate "C", r.pattern, 'i') as m
  where r.key in ('home', 'car', 'employer') and r.is_name and m[1] collate "C" ~ '^[A-ZÀ-ÞĀ-ž][^\s.;]*(,? [A-ZÀ-ÞĀ-ž0-9]\w*)*$'
$$;
