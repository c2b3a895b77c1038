-- Terms of greeting, thanks, approval and steering. A prompt made of these alone asks for no memory.
create or replace function anchor._is_chatter(term text) returns boolean
language sql immutable parallel safe as $$
  select strpos(
    ' actual afternoon agre ah ahead alright amaz anoth answer anyway appreci awesom back bad best better bit'
    ' brilliant bye check cheer clear come continu cool correct cours day definit done els enough even exact'
    ' exampl excel fair fantast feel fine finish fun funni glad go good goodby goodnight got great guess haha'
    ' hello help hey hi hmm hold hope huh idea interest keep later let like lol look lot love make mayb mean mind'
    ' minut moment morn need never new next nice night nope noth oh ok okay one oop perfect point proceed question'
    ' quick readi realli repeat right second see sens shorter sorri sound start still stop sure take thank thing'
    ' think thx time tomorrow total tri true ugh understand understood wait want way weird welcom well whatev'
    ' wonder work worri wow wrong yeah yep yes yet yup danke gracia merci hallo hola bonjour ciao ja oui si ',
    ' ' || term || ' ') > 0
$$;
