create or replace function anchor.export_markdown() returns table (file text, text text)
language sql stable set search_path = '' set jit = off as $$
  select anchor._require_owner('export');
  select
    case v.corpus
      when 'memory' then 'memories.md'
      when 'daily' then 'daily/' || substr(v.path, length('memory/') + 1)
      when 'sessions' then regexp_replace(v.path, '\.jsonl$', '.md')
      when 'wiki' then v.path
      when 'topic' then v.canonical_key || '_topic.md'
      else 'drafts/' || v.id || '.md'
    end,
    concat(
      case
        when v.corpus = 'sessions' then concat('### ', said.who, ', ', said.at, E'\n\n')
        when v.corpus = 'memory' then concat('### ', anchor._one_line(coalesce(v.canonical_key, v.title, v.type)), E'\n\n')
        when v.corpus = 'daily' then '### ' || anchor._one_line(v.title) || E'\n\n'
        else '# ' || v.title || E'\n\n'
      end,
      v.content, E'\n\n',
      case when v.corpus <> 'sessions' and (v.corpus <> 'daily' or v.audience <> 'owner') then concat('*', concat_ws(
        ', ', said.who, said.at, v.type, case when v.shared then 'shared' end, nullif(array_to_string(v.tags, ', '), ''),
        case when v.canonical_key is not null and v.corpus = 'memory' then v.title end
      ), E'*\n\n') end
    )
  from anchor._visible as v, lateral (
    select anchor._said_by(v.audience, v.from_owner, v.role, v.speaker, v.sender),
      to_char(case when v.corpus in ('memory', 'sessions', 'daily') then v.at else v.updated_at end at time zone anchor._time_zone(), 'YYYY-MM-DD HH24:MI')
  ) as said (who, at)
  order by v.corpus, v.document_id, v.position
$$;

comment on function anchor.export_markdown is
'What holds now, for people to read: pieces of text, each with the file that it belongs at the end of.';
