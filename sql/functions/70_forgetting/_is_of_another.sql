-- Whether a sentence says of someone or something else what a claim says: "My sister lives in Ghent" for "I live in
-- Ghent" or the reverse, "The bike code is 4412" for "The gate code is 4412". selves are the speaker's names. The agent
-- may know one that is not among them.
create or replace function anchor._is_of_another(
  claim text, claim_terms text[], sentence text, sentence_terms text[], role text, selves text[]
) returns boolean
language sql stable as $$
  select coalesce(case
    when theirs = '{}' then not ours <@ selves and not ours && sentence_terms and sentence_terms[1] = any (claim_terms)
    when theirs is null or sentence ~* '\m(i|we|me|you|being)\M' or theirs <@ (claim_terms || selves) then false
    when theirs && claim_terms then theirs && ours and not ours <@ sentence_terms
    when ours = '{}' then role = 'user' or sentence ~* '^\W*(my|our|your)\M'
    else claim ~* '^\W*my\M' and sentence ~ '\w[''’]s\M' or not ours <@ sentence_terms
  end, false)
  from anchor._subject(coalesce(claim, 'I')) as ours, anchor._subject(sentence) as theirs
$$;
