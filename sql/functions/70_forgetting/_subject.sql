-- The terms of the words that open an English sentence, up to a possessive or a verb. None for "I"; null if unclear.
create or replace function anchor._subject(sentence text) returns text[]
language sql stable as $$
  select case
    when sentence ~* '^\W*(i|we|(the )?(user|owner))\M(?![''’]s)' then '{}'
    else (
      select anchor._terms(m[1])
      from regexp_match(sentence, '^\W*?((?:(?:my|our|the) (?:\w+ ){0,2}?)?\w+)(?:[''’]s| is| has| was| \w+s)\M', 'i') as m
      where m is not null
    )
  end
$$;
