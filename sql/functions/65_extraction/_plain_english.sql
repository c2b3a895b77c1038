-- A clause without contractions or the adverbs that change nothing. "No longer" goes too: the caller has noted it.
create or replace function anchor._plain_english(clause text) returns text
language sql immutable parallel safe as $$
  select regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    translate(clause collate "C", '’', chr(39)),
    '^i''?m\M', 'I am', 'i'), '^we''re\M', 'We are', 'i'), '^(i|we)''ve\M', '\1 have', 'i'),
    '\mdon''?t\M', 'do not', 'i'), '\mcan''?t\M', 'cannot', 'i'),
    ' (do )?not\M(?=.* any ?more$)', '', 'i'),
    ' (no longer|now|just|really|also|still|recently|finally|currently|actually|absolutely|already)\M(?= )'
    '|(,? (now|these days|nowadays|too|as well|a lot|any ?more|again|after all|by the way|today|yesterday|this morning|last (week|month|year)))+$',
    '', 'gi')
$$;
