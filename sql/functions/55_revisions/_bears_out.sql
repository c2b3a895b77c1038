-- Whether a version of a memory says what a piece of evidence says.
create or replace function anchor._bears_out(version anchor.entries, said anchor.evidence) returns boolean
language plpgsql stable as $$
begin
  if version.fingerprint = said.fingerprint then
    return true;
  elsif said.terms is null then
    return false;
  elsif version.derived_from is not null then
    return exists (
      select from anchor.evidence as v
      where v.workspace_id = version.workspace_id and v.message = version.derived_from and v.fingerprint = version.fingerprint
        and v.terms @> said.terms and v.negative = said.negative
    );
  end if;
  -- "Moved from Oslo to Bergen" does not bear out Oslo.
  return anchor._is_negative(version.content) = said.negative
    and anchor._terms(regexp_replace(version.content, '\m(from \w+ to|instead of \w+)', '', 'gi')) @> said.terms;
end
$$;
