-- The extractor's English. A pattern must match a whole clause, as anchor._plain_english spells it; its last group is
-- the value. It is tried only on a clause with one of its cues, since a match costs far more than that test.
-- A key that ends in a colon takes the value's terms, so many of its kind may hold. Any other key holds one.
create or replace function anchor._rules()
returns table (rank bigint, type text, key text, is_name boolean, ends boolean, cues text[], pattern text)
language sql immutable parallel safe as $$
  select row_number() over (), r.type, r.key, r.flag = 'name', r.flag = 'ends', string_to_array(r.cues, ' '),
    '^' || replace(replace(replace(r.pattern,
      'KIN', '(wife|husband|partner|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|boss|doctor|dog|cat|'
        'aunt|uncle|niece|nephew|neighbou?r|dentist|landlord|coach)'),
      'NAME', '([^ ,:]+(?:,? (?!(?:and|with|for|in|on|at|to|as|since|because|so|but|where|which|who)\M)[^ ,:]+){0,3})'),
      'WHEN', '(?:by|before|on|next|this|at|tomorrow|tonight)\M') || '$'
  from (values
    ('identity', 'name', 'name', 'name call', '(?:my name is|call me(?! (?:\w+day|tomorrow|tonight|asap|back|later)\M)) NAME'),
    ('identity', 'home', 'name', 'live living based moved relocated',
      '(?:i|we) (?:live in|(?:am|are) (?:living|based) in|(?:have )?(?:moved|relocated) (?:back )?(?:from [^,]+ )?to) NAME'),
    ('identity', 'origin', 'name', 'from grew', 'i (?:am (?:originally )?from|grew up in) NAME'),
    ('identity', 'employer', 'name', 'work working job',
      'i (?:work|am working|(?:have )?started (?:working|a (?:new )?job)) (?:at|for) NAME'),
    ('identity', 'job', '', 'work am', 'i (?:work as an? |am an? (?=(?:\w+ ){0,2}(?:teacher|nurse|doctor|engineer|developer|designer|'
      'lawyer|student|writer|manager|scientist|accountant|chef|electrician|architect)$))([\w-]+(?: [\w-]+){0,2})'),
    ('identity', 'age', '', 'old', 'i am (\d\d?) years old'),
    ('identity', 'diet', '', 'vegetarian vegan pescatarian', 'i am (?:an? )?(vegetarian|vegan|pescatarian)'),
    ('identity', 'trait:', '', 'am', 'i am ((?:left|right).handed|diabetic|colou?r.?blind|deaf|dyslexic|co?eliac|\w+.intolerant)'),
    ('identity', 'allergy:', '', 'allergic', 'i am (?:severely |very )?allergic to ([\w ,-]+)'),
    ('identity', 'allergy:', 'ends', 'allergic', 'i am not allergic to ([\w -]+)'),
    ('identity', '\1', '', 'birthday email phone address zone timezone blood pronouns shoe',
      'my (?:new )?(birthday|email|phone number|address|time ?zone|blood type|pronouns|shoe size)(?: address)? (?:is|are) (.*[\d@/].*)'),
    ('fact', 'car', 'name', 'drive', 'i drive an? (?:(?:new|used|red|blue|green|black|white|grey|gray|silver) )*NAME'),
    ('fact', 'car', 'ends', 'sold', 'i (?:have )?sold (?:my|the) (?:car|(?!car$)(\w+))'),
    ('fact', '\1:', 'name', 'name called named', '(?:my|our|i have an?|we have an?) KIN(?:''s name is|(?: is)? (?:called|named)) NAME'),
    ('fact', '\1:', 'name', 'is', '\S+(?: \S+)? is my KIN'),
    ('preference', 'favorite_\1', '', 'favorite favourite', 'my favou?rite (?!(?:part|thing|one|way|moment|memory)\M)(\w+) is ([^,]+)'),
    ('preference', 'taste:', '', 'like stand love enjoy prefer hate dislike fan',
      'i (?:do not like|cannot stand|like|love|enjoy|prefer|hate|dislike|am a (?:big |huge )?fan of) '
      '(?!(?:the|an?|my|our|how|what|when|where|all|being|having|seeing|hearing|getting|option|number|version|to (?:ask|say|bother))\M)'
      '(?!.* (?:is|are|was)\M)([^ ,:]+(?: [^ ,:]+){0,5})'),
    ('preference', 'instruction:', '', 'always never', '(?:always|never) (\w+ .+ when(?:ever)? i ask .+|(?:answer|reply|respond) .+)'),
    ('goal', 'goal:', '', 'goal', 'my (?:main )?goal is to (?!further)([^,]+ [^,]+)'),
    ('decision', 'decision:', '', 'decided', '(?:we (?:have )?|i have )decided (?:to|on|against|not to|that) (?!the following)(\w.+)'),
    ('task', 'task:', '', 'remind need have must', '(?:remind me to |i (?:need to|have to|must) (?=(?:renew|book|buy|call|pay|send|'
      'file|return|pick up|cancel|submit|order|email|sign)\M))(\S+(?: (?!WHEN)[^ ,]+){1,6})(?: WHEN.*)?'),
    ('task', 'task:', 'ends', 'i', 'i (?:have )?((?:\w+ed|bought|paid|sent) [^,]+)'),
    ('fact', 'note:', '', '(asked)', '(\S+ \S+ .+)')
  ) as r (type, key, flag, cues, pattern)
$$;
