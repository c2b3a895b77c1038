-- True for the owner in private, who reads and changes everything in the workspace.
create or replace function anchor._reads_all() returns boolean
language sql stable parallel safe as $$
  select anchor._audience() = 'owner'
$$;
