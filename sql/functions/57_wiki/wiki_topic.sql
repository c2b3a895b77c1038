create or replace function anchor.wiki_topic(
  inout topic text, title text default null, description text default null, shared boolean default null
)
language plpgsql volatile set search_path = '' as $$
declare
  v_path text := anchor._topic_path(topic);
  v_old anchor._visible;
begin
  perform anchor._begin_publishing();
  select v.* into v_old from anchor._visible as v where v.canonical_key = v_path;
  title := coalesce(title, v_old.title, substring(topic from '([^/]+)/*$'));
  perform anchor._put_page(anchor._page('topic', v_path, title, coalesce(description, nullif(v_old.content, v_old.title), title), shared));
  topic := substring(v_path from '^wiki/(.*)/$');
end
$$;

comment on function anchor.wiki_topic is
'Creates a topic such as home/garden, or changes its title or description. To remove it, forget wiki/home/garden/.';
