-- The extractor's English. A pattern must match a whole clause, as anchor._extract spells it; its last group is the
-- value. A key that ends in a colon takes the value's terms, so many of its kind may hold. Any other key holds one.
create or replace function anchor._rules()
returns table (rank bigint, type text, key text, is_name boolean, ends boolean, pattern text)
language sql immutable parallel safe as $$
  select row_number() over (), r.type, r.key, r.is_name, r.ends, '^' || replace(replace(replace(r.pattern,
    'KIN', '(wife|husband|partner|girlfriend|boyfriend|son|daughter|mother|father|mum|mom|dad|sister|brother|boss|doctor|dog|cat)'),
    'NAME', '([^ ,:]+(?:,? (?!(?:and|with|for|in|on|at|to|as|since|because|so|but|where|which|who)\M)[^ ,:]+){0,3})'),
    'WHEN', '(?: (?:by|before|on|next|this|at|tomorrow|tonight)\M.*)?') || '$'
  from (values
    ('identity', 'name', true, false, '(?:my name is|call me) NAME'),
    ('identity', 'home', true, false,
      '(?:i|we) (?:live in|(?:am|are) (?:living|based) in|(?:have )?(?:moved|relocated) (?:back )?(?:from [^,]+ )?to) NAME'),
    ('identity', 'origin', true, false, 'i (?:am (?:originally )?from|grew up in) NAME'),
    ('identity', 'employer', true, false, 'i (?:work|am working|(?:have )?started (?:working|a (?:new )?job)) (?:at|for) NAME'),
    ('identity', 'job', false, false, 'i (?:work as an? |am an? (?=(?:\w+ ){0,2}(?:teacher|nurse|doctor|engineer|developer|designer|'
      'lawyer|student|writer|manager|scientist|accountant|chef|electrician|architect)$))([\w -]{3,40})'),
    ('identity', 'age', false, false, 'i am (\d\d?) years old'),
    ('identity', 'diet', false, false, 'i am (?:an? )?(vegetarian|vegan|pescatarian)'),
    ('identity', 'trait:', false, false, 'i am ((?:left|right).handed|diabetic|colou?r.?blind|deaf|dyslexic|co?eliac|\w+.intolerant)'),
    ('identity', 'allergy:', false, false, 'i am (?:severely |very )?allergic to ([\w ,-]{3,60})'),
    ('identity', '\1', false, false, 'my (?:new )?(birthday|email|phone number|address|time ?zone|blood type|pronouns|shoe size)'
      '(?: address)? (?:is|are) ((?=.*[\d@/])\S.{0,60})'),
    ('fact', 'car', true, false, 'i drive an? (?:(?:new|used|red|blue|green|black|white|grey|gray|silver) )*NAME'),
    ('fact', 'car', false, true, 'i (?:have )?sold (?:my|the) (?:car|(\w+))'),
    ('fact', '\1:', true, false, '(?:my|our|i have an?|we have an?) KIN(?:''s name is|(?: is)? (?:called|named)) NAME'),
    ('fact', '\1:', true, false, '(?=.* is my )(?:\S+ ){1,2}is my KIN'),
    ('preference', 'favorite_\1', false, false, 'my favou?rite (?!(?:part|thing|one|way|moment|memory)\M)(\w+) is ([^,]{2,50})'),
    ('preference', 'taste:', false, false, 'i (?:do not like|cannot stand|like|love|enjoy|prefer|hate|dislike) '
      '(?!(?:the|an?|my|our|how|what|when|where|all|being|having|seeing|hearing|getting)\M)([^ ,:]+(?: [^ ,:]+){0,5})'),
    ('goal', 'goal:', false, false, 'my (?:main )?goal is to ([^,]+ [^,]+)'),
    ('decision', 'decision:', false, false, '(?:we (?:have )?|i have )decided (?:to|on|against|not to|that) (\S+ .+)'),
    ('task', 'task:', false, false, '(?:remind me to |i (?:need to|have to|must) (?=(?:renew|book|buy|call|pay|send|file|return|'
      'pick up|cancel|submit|order|email|sign)\M))(\S+(?: (?!(?:by|before|on|next|this|at|tomorrow|tonight)\M)[^ ,]+){1,6})WHEN'),
    ('task', 'task:', false, true, 'i (?:have )?((?:\w+ed|bought|paid|sent)(?: [^ ,]+){1,6})'),
    ('fact', 'note:', false, false, '(\S+ \S+ .+)')
  ) as r (type, key, is_name, ends, pattern)
$$;
