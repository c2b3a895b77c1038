-- The clauses that a message asserts in the writer's own voice. Left out: code, quotations, questions, hypotheticals,
-- reported speech, outbursts, whatever a colon introduces on later lines, and messages that hand over or make up a text.
create or replace function anchor._clauses(message text) returns setof text
language sql immutable parallel safe as $$
  select btrim(clause, E' \t\r,.!')
  from regexp_matches(
      regexp_replace(message collate "C", '```(?:[^`]|`(?!``))*(?:```)?|`[^`\n]*`|["“„«][^"“”»]*["“”»]?|(?:^|\s)[''‘]\w(?:[^''’\n]|[''’]\w)*[''’](?:\W|$)'
        '|(?:^|\n)(?: *>| {4}|\t)[^\n]*|: *\r?\n.*', '"', 'g'),
      '(?:[^.!?\n]|\.\w|\m(?:Dr|Mrs?|Ms|St)\.)+[.!?]*', 'g'
    ) as sentence,
    -- "Sam and I" is one subject.
    regexp_split_to_table(
      sentence[1], '(?:; | [-–—] |, (?:and|but|so) |(?<!\m[A-Z]\w+|\mmy \w+) and |(?<=\m(?:in|to|at|an?) [A-Z]\w+) and | but )(?=(?:[Ii]|[Mm]y|[Ww]e)\M)'
    ) as clause
  where length(message) <= 2000
    and message collate "C" !~* ('\m(translat|proofread|rephrase|rewrite|summari[sz]e|pretend|imagine|role.?play|in character|kidding|joking|'
      'forwarded|wrote:|(write|draft) (me )?an? )|(^|\n)(dear |subject:|from:|#)')
    and sentence[1] !~* ('[?"{}<>=|]|\m(if|unless|would|could|might|maybe|perhaps|suppose|assume|wish|say|says|said|told|thinks?|'
      'dreamt?|for example|ugh|argh|damn|fuck\w*|shit|stupid|yeah right|used to)\M')
$$;
