-- The edges that an English text states outright: "Mira is my sister", "Mira's boss Ann", "Ann works at Acme".
-- The source is null for the writer.
create or replace function anchor._stated_edges(content text) returns table (source text, relation text, target text)
language plpgsql immutable parallel safe as $$
declare
  v_word constant text := '(?:(?:Dr|Mrs?|Ms|St)\. )?(?!(?:I|We|My|Our|He|She|It|They|You|His|Her|Their|This|That|The|An?|Here|There|Who|What|'
    'And|But|So|Also|Now|Then|When|Today|Tomorrow|Yesterday|User|\w{3,6}day|English|French|German|Italian|Spanish|American|\w+ese)\M)'
    '[A-ZÀ-ÖØ-Þ][^\s,.:;!()''"]*';
  v_name constant text := v_word || '(?: ' || v_word || '){0,2}';
  v_kin constant text := '(?:(?:older|younger|little|big|best|new|twin) )?(wife|husband|partner|spouse|girlfriend|boyfriend|son|daughter|'
    'mother|father|mum|mom|dad|sister|brother|aunt|uncle|cousin|niece|nephew|grand(?:mother|father|ma|pa)|friend|neighbou?r|roommate|'
    'colleague|coworker|boss|manager|doctor|dentist|lawyer|accountant|teacher|coach|landlord|dog|cat|employer|nickname|name)';
  v_whose constant text := '([Mm]y|[Oo]ur|(?:[Tt]he )?(?:[Uu]ser|[Oo]wner)(?='')|' || v_name || '(?=''))(?:''s)? ' || v_kin;
  v_verb constant text := '(lives? in|moved to|works? (?:at|for)|stud(?:y|ies) at|married to|reports? to|owns?|drives?|based in|part of|'
    '(?:also )?known as|go(?:es)? by|short for) (?:an? |the )?';
  v_text text collate "C" := translate(content, '’*', '''');
  v_clause text collate "C";
begin
  -- Most texts state none, and pay only for this test.
  if v_text !~ ('(?:[Mm]y|[Oo]ur|''s) ' || v_kin || '\M|' || v_verb || '[A-ZÀ-Þ]|allergic to') then
    return;
  end if;
  for v_clause in select anchor._clauses(v_text) loop
    return query
    select case when s.who !~* '^(i|we|my|our|(the )?(user|owner))$' then s.who end, anchor._relation(s.phrase), s.whom
    from (
      select m[2], m[3], m[1]
      from regexp_matches(v_clause, '(' || v_name || ')(?: is|,) ' || v_whose || '(?=$|[,;]| and | who )', 'g') as m
      union all
      select m[1], m[2], m[3]
      from regexp_matches(v_clause, '\m' || v_whose || '(?:''s name is| is called| is named| is|,|:)? (' || v_name || ')(?![\w''])', 'g') as m
      union all
      select m[1], coalesce(m[2], m[4]), coalesce(m[3], m[5])
      from regexp_matches(v_clause, '\m(I|We|(?:[Tt]he )?[Uu]ser|' || v_name || ')(?:''m| (?:am|is|are|has|have|now|just|still))* '
        '(?:' || v_verb || '(' || v_name || ')(?![\w''])|(allergic to) ([a-z]+(?: [a-z]+)?)$)', 'g') as m
    ) as s (who, phrase, whom);
  end loop;
end
$$;
