-- Whether a sentence says what a claim says: it has all of the claim's terms, or has nothing but half of them or
-- more, or has half of them and exactly the claim's names and numbers ("Ghent", "9th"). A claim of one
-- word needs "I am" or "you are" before it.
create or replace function anchor._restates(
  claim text, claim_terms text[], sentence text, sentence_terms text[], in_common bigint
) returns boolean
language sql stable as $$
  select case
    when cardinality(claim_terms) = 1 then claim ~* '^\W*(i|(the )?(user|owner))\M' and claim_terms <@ anchor._terms(
      coalesce(substring(lower(sentence) from '\m(?:i am|i.?m|you are|you.re|as(?= an? )) ((?:an? )?\w+)'), '')
    )
    when in_common < 2 or in_common * 2 < cardinality(claim_terms) then false
    when sentence_terms @> claim_terms or sentence_terms <@ claim_terms then true
    else (
      select names.terms <> '{}' and names.terms <@ sentence_terms
        and array(select unnest(anchor._names(sentence)) intersect select unnest(sentence_terms)) <@ claim_terms
      from anchor._names(regexp_replace(claim, '^\W*\w+', '')) as names (terms)
    )
  end
$$;
