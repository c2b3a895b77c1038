-- Where purged text may live on, beyond Anchor's reach.
create or replace function anchor._outside_copies(ids uuid[]) returns text[]
language sql stable as $$
  select array(
    select distinct case
      when r.corpus = 'sessions' then format('the host''s transcript of session %s (agent %s)', r.session, r.agent)
      else format('the imported file %s, and its backups', r.source)
    end
    from anchor._readable as r
    where r.id = any (ids) and (r.corpus = 'sessions' or r.source is not null)
    order by 1
    limit 100
  ) || array[
    'the host''s transcripts of any turn in which it was said or recalled',
    'backups and exports of the database, and its dead rows and write-ahead log until PostgreSQL reuses them'
  ]
$$;
