-- An article's key is its path, so a purge erases that too. A draft's key is the same with ".draft" after it.
create or replace view anchor._articles with (security_invoker) as
select v.id, v.path, t.target, case when v.corpus = 'wiki' then 'published' else 'draft' end as status,
  substring(t.target from '^wiki/(.*)/') as topic, substring(t.target from '([^/]*)\.md$') as slug,
  v.title, v.content, v.tags, v.shared, v.audience,
  anchor._said_by(v.audience, v.from_owner, v.role, v.speaker, v.sender) as said_by, v.version, v.updated_at,
  (select a.id from anchor._visible as a where v.corpus = 'draft' and a.canonical_key = t.target and a.corpus = 'wiki' limit 1) as replaces
from anchor._visible as v, regexp_replace(v.canonical_key, '\.draft$', '') as t (target)
where v.canonical_key is not null and v.corpus in ('wiki', 'draft');
