create or replace function anchor._asks_to_forget(sentence text) returns boolean
language sql stable parallel safe as $$
  select sentence collate "default" ~* anchor._request_words()
    and sentence !~* '(n.t|not|never|before i) forget|vergiss nicht|n.oublie|no olvid'
$$;
