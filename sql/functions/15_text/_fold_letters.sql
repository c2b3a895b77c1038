-- Takes accents and compatibility forms out of text, and case out of what is not ASCII. The tables are
-- spelled out because lower() knows only ASCII in a database with the C locale.
create or replace function anchor._fold_letters(content text) returns text
language plpgsql immutable strict parallel safe as $$
declare
  v_text text collate "C" := normalize(translate(content, '™®©´', '   '''), nfkd);
begin
  -- Й is a letter of its own, which the Russian stemmer needs.
  v_text := regexp_replace(v_text, '[иИ]\u0306', 'й', 'g');
  v_text := normalize(regexp_replace(v_text,
    '[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]',
    '', 'g'), nfc);
  if v_text ~ '[\u00c6-\u02bc\u1e9e\u2010-\u2019]' then
    v_text := translate(v_text, 'ØøŁłĐđÐðĦħıƏə’‘ʼ‐', 'OoLlDdDdHhiEe''''''-');
    v_text := replace(replace(replace(replace(v_text, 'ß', 'ss'), 'ẞ', 'SS'), 'æ', 'ae'), 'Æ', 'Ae');
    v_text := replace(replace(replace(replace(v_text, 'œ', 'oe'), 'Œ', 'Oe'), 'þ', 'th'), 'Þ', 'Th');
  end if;
  if v_text ~ '[\u0391-\u03a9\u03c2\u0400-\u042f\u0490-\u0556]' then
    v_text := translate(v_text,
      'АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЂЄЅІЈЉЊЋЏҐҒҚҢҮҰҺӘӨΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩςԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖ',
      'абвгдежзиклмнопрстуфхцчшщъыьэюяђєѕіјљњћџґғқңүұһәөαβγδεζηθικλμνξοπρστυφχψωσաբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆ');
  end if;
  return v_text;
end $$;
