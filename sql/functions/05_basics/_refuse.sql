-- Returns a boolean so that it can stand in an expression. The codes are those of anchor.AnchorError.
create or replace function anchor._refuse(code text, message text, hint text) returns boolean
language plpgsql stable as $$
begin
  raise exception using message = _refuse.message, hint = _refuse.hint, errcode = 'AN00' || array_position(
    array['invalid_input', 'too_large', 'forbidden', 'not_found', 'conflict', 'no_scope', 'schema_version'],
    _refuse.code
  );
end
$$;
