create or replace view anchor.messages with (security_invoker) as
select v.id, v.agent, v.session, v.message_id, v.at, v.role, v.speaker, v.audience, v.content,
  anchor._citation(v.path, v.first_line, v.last_line) as citation
from anchor._visible as v
where v.corpus = 'sessions';

comment on view anchor.messages is 'The captured and imported messages that are not forgotten.';
