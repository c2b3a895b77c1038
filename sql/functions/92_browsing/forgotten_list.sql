create or replace function anchor.forgotten_list(skip integer default 0, "limit" integer default 50)
returns table (id uuid, lookup text, corpus text, text text, said_by text, forgotten_at timestamptz, others integer)
language sql stable set search_path = '' set jit = off as $$
  select r.id, coalesce(gone.stretch, r.id::text), r.corpus, anchor._body(r.title, r.content),
    anchor._said_by(r.audience, r.from_owner, r.role, r.speaker, r.sender), f.at, gone.others
  from anchor.forgettings as f, lateral (
    select r.id, count(*) over ()::integer - 1 as others,
      case when r.corpus in ('sessions', 'daily') and count(*) over part = max(r.position) over part - min(r.position) over part + 1
        then anchor._citation(r.path, min(r.first_line) over part, max(r.last_line) over part)
      end as stretch
    from anchor._readable as r
    where r.forgetting = f.id and r.forgotten_at is not null and r.head_id is null and r.content is not null
    window part as (partition by r.document_id)
    order by r.id = f.memory_id desc, r.corpus = 'memory', r.document_id, r.position
    limit 1
  ) as gone, lateral (select r.* from anchor._readable as r where r.id = gone.id offset 0) as r
  where f.workspace_id = (select anchor._scope()) and (select anchor._audience()) in ('owner', f.audience)
  order by f.at desc
  offset skip limit least(forgotten_list."limit", 1000)
$$;

comment on function anchor.forgotten_list is
'What the caller can restore, the last forgotten first: a row for each act of forgetting, with one entry that it removed
and the number of others. memory_restore takes the id. For a purge, lookup also names its neighbours that went with it.';
