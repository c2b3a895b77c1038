-- Whether a sentence says of someone or something else what a claim says: "My sister lives in Ghent" for "I live in
-- Ghent", "The bike code is 4412" for "The gate code is 4412".
create or replace function anchor._is_of_another(claim text, claim_terms text[], sentence text, sentence_terms text[])
returns boolean
language sql stable as $$
  select coalesce(
    sentence !~* '\m(i|we|me|you)\M' and not theirs <@ claim_terms and case
      when theirs && claim_terms then theirs && ours and not ours <@ sentence_terms
      else ours = '{}' or claim ~* '^\W*my\M' and sentence ~ '\w[''’]s\M' or not ours <@ sentence_terms
    end,
    false
  )
  from anchor._subject(claim) as ours, anchor._subject(sentence) as theirs
$$;
