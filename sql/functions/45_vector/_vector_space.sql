-- Null when the workspace has no vectors of this model, or pgvector is gone.
create or replace function anchor._vector_space(model text, dimensions integer) returns integer
language plpgsql stable as $$
begin
  return (
    select s.space from anchor.vector_spaces as s
    where (s.workspace_id, s.model, s.dimensions) = (anchor._scope(), _vector_space.model, _vector_space.dimensions)
      and to_regclass('anchor.vectors') is not null
  );
end
$$;
