-- The terms of the words that open an English sentence, up to a possessive or a verb. None for "I"; null if unclear.
create or replace function anchor._subject(sentence text) returns text[]
language sql stable as $$
  select case
    when plain ~* '^\W*(i|we|you|(the )?(user|owner))\M' then '{}'
    else (
      select anchor._terms(m[1])
      from regexp_match(plain, '^\W*?((?:(?:my|our|your|the) (?:\w+ ){0,2}?)?\w+)(?:[''’]s| is| has| was| \w+s)\M', 'i') as m
      where m is not null
    )
  end
  from regexp_replace(sentence, '^\W*(the )?(user|owner)[''’]s', 'my', 'i') as plain
$$;
