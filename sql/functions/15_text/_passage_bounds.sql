-- Cuts a long text into passages of about equal size, at the strongest break near each cut. There are never
-- more than 1,023, which is what a posting's address can hold.
create or replace function anchor._passage_bounds(content text)
returns table (passage int, start int, length int, body text)
language plpgsql immutable strict parallel safe rows 2 as $$
declare
  v_text text collate "C" := content || '';  -- unpacked once, not at every cut
  v_total int := length(v_text);
  v_most int := greatest(800, v_total / 600);
  v_size int := ceil(v_total / greatest(ceil(v_total::real / v_most), 1));
  v_tail text collate "C";
begin
  passage := 1;
  start := 1;
  loop
    length := v_total - start + 1;
    if length > v_most then
      body := substr(v_text, start, least(v_size + 100, v_most));
      v_tail := reverse(right(body, 200));
      length := length(body) + 1 - coalesce(
        nullif(strpos(v_tail, e'\n'), 0), nullif(strpos(v_tail, ' .'), 0), nullif(strpos(v_tail, '。'), 0),
        nullif(strpos(v_tail, ' '), 0), 1);
      body := left(body, length);
    else
      body := substr(v_text, start);
    end if;
    return next;
    passage := passage + 1;
    start := start + length;
    exit when start > v_total;
  end loop;
end $$;
