-- The words of an ASCII token such as src/db/pool.py, getUserById or ana@example.org: its parts in order,
-- then the wholes, which are rarer and so tell it from its look-alikes.
create or replace function anchor._split_identifier(token text) returns text[]
language plpgsql immutable strict parallel safe as $$
declare
  v_token text collate "C" := token;
  v_runs text[] collate "C" := regexp_split_to_array(v_token, '[-_./:@]+');
  v_run text collate "C";
  v_words text[] := '{}';
  v_wholes text[] := '{}';
begin
  foreach v_run in array v_runs loop
    -- The pieces of a hash or of encoded data mean nothing.
    if v_run ~ '^([A-Za-z][a-z]*|[A-Z]+|[0-9]+)$|[+#]|[0-9][A-Za-z]+[0-9]' or length(v_run) > 60 then
      v_words := v_words || v_run;
    else
      v_words := v_words || array(
        select lower(piece[1]) from regexp_matches(v_run, '[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+', 'g') piece
        where piece[1] ~ '..|[0-9]');
      v_wholes := v_wholes || v_run;
    end if;
  end loop;
  if v_token ~ '^[A-Za-z]{1,2}-[A-Za-z]+$|^([A-Za-z]\.)+[A-Za-z]$' then
    v_wholes := v_wholes || translate(v_token, '-.', '');  -- e-mail, Wi-Fi, U.S.A
  elsif cardinality(v_runs) > 1 and v_token ~ '[0-9_./:@]' then
    v_wholes := v_wholes || v_token;
  end if;
  return v_words || v_wholes;
end $$;
