create or replace function anchor._within(what text, size bigint, most bigint) returns boolean
language sql stable as $$
  select case when size > most then anchor._refuse(
    'too_large', format('%s is %s; the limit is %s', what, size, most), 'Send it in smaller parts.'
  ) else true end
$$;
