-- The stemmer for the Latin-script words of a text, by a vote of its function words. Other scripts name
-- their own language. A wrong guess costs little: a query is stemmed in every language of the workspace.
create or replace function anchor._language(content text) returns regdictionary
language plpgsql stable strict parallel safe as $$
declare
  v_text text collate "C" := lower(content collate "C");
begin
  if ' ' || v_text ~ ' (the|and|you|your|that|this|with|what|when|how|have|my|it|it''s|i''m|thanks)[ ,.!?]' then
    return 'pg_catalog.english_stem';
  end if;
  return coalesce((
    select markers.language::regdictionary
    from unnest(anchor._chunks(v_text)) as word
    join (values
      (0, 'english_stem', ' the i my is was to of it for are have this what how when did do does on in at we '),
      (1, 'spanish_stem', ' el la los las de del que y en un una es mi mis por para con se tengo está qué dónde cuál muy '),
      (2, 'french_stem', ' le la les de des du que et un une est je mon ma mes dans avec nous il pas où sont quel j''ai à '),
      (3, 'german_stem', ' der die das und ist ich ein eine einen nicht mein meine mit für auf habe wir sind wo wie dem im zu '),
      (4, 'portuguese_stem', ' o os de da dos que e um uma é não eu meu minha em para com tenho onde qual você são '),
      (5, 'italian_stem', ' il lo la gli le di che e è un una non mio mia sono ho della nel con per dove '),
      (6, 'dutch_stem', ' de het een en ik niet mijn van voor op zijn heb dat waar wat hebben '),
      (7, 'swedish_stem', ' och är jag att det en ett inte på för har som av mina '),
      (8, 'danish_stem', ' og er jeg det en et ikke på har som af til hvad mig '),
      (9, 'norwegian_stem', ' og er jeg det en et ikke på har som av til hva meg å '),
      (10, 'finnish_stem', ' ja ei että olen minä minun se oli ovat mutta kanssa missä mikä minulla '),
      (11, 'hungarian_stem', ' az és hogy nem egy van én meg volt vagy hol '),
      (12, 'romanian_stem', ' și şi în este nu cu pe să sunt meu mea unde pentru '),
      (13, 'turkish_stem', ' ve bir bu için ile benim değil çok nerede ama daha '),
      (14, 'indonesian_stem', ' yang dan saya tidak ini itu dengan untuk di dari ke apa '),
      (15, 'catalan_stem', ' els amb és què meu meva però això dels tinc '),
      (16, 'lithuanian_stem', ' ir yra aš kad su į kur buvo labai '),
      (17, 'basque_stem', ' eta ez dut dira nire dago baina naiz '),
      (18, 'irish_stem', ' agus tá níl mé bhí atá sé ')
    ) as markers (preference, language, words) on strpos(markers.words, ' ' || word || ' ') > 0
    where octet_length(word) between 1 and 8
    group by markers.language, markers.preference
    -- One foreign word is more often a name ("Rio de Janeiro") than a sentence, unless accents go with it.
    having count(*) > 1 or markers.preference = 0 or octet_length(v_text) > length(v_text)
    order by count(*) desc, markers.preference
    limit 1), 'pg_catalog.english_stem');
end $$;
