-- The wiki has no table: its pages are entries of the corpora wiki, draft and topic.
create type anchor.page_written as (id uuid, path text, status text, version integer, action text);
