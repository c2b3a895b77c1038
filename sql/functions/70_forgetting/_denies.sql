-- Whether the words that open an English statement about oneself deny it: "I don't". Null for any other opening.
create or replace function anchor._denies(opening text) returns boolean
language sql immutable parallel safe as $$
  select case
    when opening ~* '\m(i|we|user|owner)(.m|.ve)?( (am|are|is|do|does|have|has|can|ca|really|also|an?|not|never|dont|cannot)(n.t)?)*$'
    then anchor._is_negative(substring(opening from '(?:\S+ ){0,2}\S+$'))
  end
$$;
