-- The words that ask to forget, as a pattern.
create or replace function anchor._request_words() returns text
language sql immutable parallel safe as $$
  select '\m(forget|delete|erase|remove|vergiss|vergessen|l[öo]sche?|vergeet|verwijder|oubliez?|effacez?|supprimez?|olv[íi]da(te)?|'
    'borra|elimina|dimentica|cancella|esque[çc][ae]|apag(a|ue)|zapomnij|gl[öe]m|[Зз]абудь(те)?|[Уу]дали(те)?)\M|忘记|忘掉|删除|忘れて'
$$;
