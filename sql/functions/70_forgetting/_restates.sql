-- Whether a sentence says what a claim says, given at least _terms_needed of its terms. A purged claim has no text.
-- A summary, which is a short memory, was often worded by the agent, so it may differ more from what was said.
create or replace function anchor._restates(
  claim text, claim_terms text[], is_summary boolean, sentence text, sentence_terms text[], language regdictionary
) returns boolean
language plpgsql stable as $$
declare
  v_common text[] := array(select unnest(claim_terms) intersect select unnest(sentence_terms));
  v_names text[];
  v_said record;
begin
  if sentence_terms @> claim_terms then
    null;
  elsif cardinality(anchor._substance(v_common)) < 2 - is_summary::integer then
    return false;
  elsif sentence_terms <@ claim_terms then
    -- A shorter telling says of whom, or keeps most of the words.
    if sentence !~* '\m(i|my|we|our)\M' and not (is_summary and anchor._names(sentence) <> '{}')
      and cardinality(v_common) * 3 < cardinality(claim_terms) * 2
    then
      return false;
    end if;
  else
    -- Another wording has exactly the claim's names and numbers, and more in common with it than those or its subject.
    v_names := anchor._names(claim);
    if v_names = '{}' or not v_names <@ sentence_terms or v_common <@ anchor._subject(claim) or v_common <@ v_names and claim !~ '\d'
      or not (is_summary or anchor._substance(claim_terms) <@ sentence_terms)
      -- The word that opens a sentence about someone else may be their name.
      or not array(
        select unnest(anchor._names(case when sentence ~* '\m(i|me|my)\M' then '' else 'I ' end || sentence))
        intersect select unnest(sentence_terms)
      ) <@ claim_terms
    then
      return false;
    end if;
  end if;

  v_said := anchor._around(sentence, v_common, language);
  -- One word says little, unless it is said of the speaker.
  if cardinality(claim_terms) = 1 and (
    v_said.before ~* ('\m(i.?m|i.ve|you.re|you.ve|(i|you|we|user|owner) (am|are|is|was|were|have|has|had)|being|having|as an?|my|your|'
      'bin|habe|suis|soy|estoy|tengo|sou|tenho|sono|ben|heb|я)( (an?|also|still|been|got|very|now|not|no longer|type|weeks|months|\d\S*|\w+ly))*$')
    or claim ~ '\S \S' and strpos(lower(sentence), lower(claim)) > 0
    or sentence_terms <@ claim_terms and v_said.before = ''
  ) is not true then
    return false;
  end if;
  -- "I don't like tea" is another statement, but "not anymore" tells what used to be.
  if anchor._denies(v_said.opening) <> anchor._denies((anchor._around(claim, v_common, language)).opening)
    and sentence !~* '\many ?more\M'
  then
    return false;
  end if;
  -- "I like tea parties" and "my diabetic cat" are about the noun that follows.
  return (
    v_said.word ~ '^[a-z]+$' and v_said.next ~ '^[a-z]+(?<!ed|ly|ing)\W*$'
    and not anchor._substance(anchor._terms(v_said.next)) <@ (claim_terms || '{though,nowaday,everi,alway,sinc,without,anymor}')
    and (v_said.before ~* '\m(like|love|enjoy|prefer|hate|dislike)s?( \w+)?$' and claim_terms && '{like,love,enjoy,prefer,hate,dislik}'
      or v_said.before ~* '\m(my|your|have an?)$' and claim ~* ('\m(am|is|m) ' || v_said.word || '$'))
  ) is not true;
end
$$;
