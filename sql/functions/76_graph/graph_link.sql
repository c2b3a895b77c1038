create or replace function anchor.graph_link(subject text, relation text, object text, out id uuid, out path text)
language plpgsql volatile set search_path = '' as $$
#variable_conflict use_variable
declare
  v_subject text := case when lower(btrim(subject)) not in ('me', 'i') then anchor._one_line(subject) end;
  v_object text := anchor._one_line(object);
  v_relation text := anchor._relation(lower(anchor._one_line(translate(relation, '_:', '  '))));
begin
  if (subject ~ '^\s*[^@\s]' and v_object ~ '^[^@]' and v_relation <> '' and lower(v_object) not in ('me', 'i')) is not true then
    perform anchor._refuse('invalid_input', 'an edge needs two names and a relation', 'Only the subject can be "me", and no name begins with @.');
  end if;
  perform anchor._within('the length of a name or relation', greatest(length(subject), length(relation), length(object)), 100);
  select s.id, s.path into id, path
  from anchor.memory_store(
    concat(coalesce(v_subject, 'The user'), ' (', v_relation, '): ', v_object),
    concat('edge:', v_relation, ':', left(anchor._digest(lower(concat(
      coalesce(v_subject, anchor._self(anchor._caller() @> '{"owner": true}', anchor._caller() ->> 'sender')), E'\n', v_object
    )))::text, 13)),
    'fact'
  ) as s;
  update anchor.entries as e set entities = array[coalesce(v_subject, 'me'), v_object] where e.workspace_id = anchor._scope() and e.id = id;
end
$$;

comment on function anchor.graph_link is
'Adds an edge by hand, as an ordinary memory: forget that to remove it. The subject "me" is the caller, and the
relation alias gives an entity a second name.
  select * from anchor.graph_link(''Mira'', ''alias'', ''Mimi'');';
