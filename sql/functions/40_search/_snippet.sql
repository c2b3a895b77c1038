-- The part of a long text that shows the most of a query, in about `width` characters of the given passage.
create or replace function anchor._snippet(
  content text, start integer, length integer, width integer, terms text[], weights float8[]
) returns text
language plpgsql immutable as $$
declare
  v_passage text collate "C" := substr(content, start, length);
  v_plain text collate "C";
  v_from integer := 1;
  v_text text collate "C";
begin
  if length > width then
    v_plain := lower(
      case when octet_length(v_passage) > length then anchor._fold_letters(v_passage) else v_passage end collate "C");
    with stems as materialized (
      -- A stem's last letter is often not the word's: happi, happy.
      select left(t.term, greatest(length(t.term) - 1, 4)) as stem, t.weight
      from unnest(terms[:12], weights[:12]) as t (term, weight)
      where strpos(v_plain, left(t.term, greatest(length(t.term) - 1, 4))) > 0
    )
    select coalesce(min(best.place), 1) into v_from
    from (
      select place
      from (select 1 union all select greatest(strpos(v_plain, stem) - width / 4, 1) from stems) as places (place)
      order by (select sum(weight) from stems where strpos(substr(v_plain, place, width - 30), stem) > 0)
        desc nulls last, place
      limit 1) as best;
    v_from := least(v_from * length / greatest(length(v_plain), 1), length - width + 1);
    -- Cuts fall between words, where the script has spaces.
    v_from := case when v_from > 20 then v_from + strpos(substr(v_passage, v_from, 20), ' ') else 1 end;
  end if;
  v_text := substr(v_passage, v_from, width);
  if v_from + width <= length then
    v_text := left(v_text, width - strpos(reverse(right(v_text, 20)), ' '));
  end if;
  return concat(
    case when start + v_from > 2 then '…' end, btrim(v_text, e' \n'),
    case when start + v_from + length(v_text) - 2 < length(content) then '…' end);
end
$$;
