"""The wiki: topics, articles and drafts."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from anchor.operations.base import Content, Input, Lookup, Name, Operation, Output, Stored, masked_within
from anchor.operations.memories import LookupInput, Tags
from anchor.operations.workspace import Nothing

Label = Annotated[Name, masked_within(256)]
Status = Literal["published", "draft"]


class WriteInput(Input):
    topic: Label = Field(description="Such as home/garden.")
    title: Label
    content: Content = Field(description="The whole article, in Markdown.")
    slug: Label | None = Field(None, description="The name in its path. Give it to revise an article.")
    tags: Tags | None = None
    draft: bool | None = Field(None, description="Keep it out of recall until the owner publishes it.")
    shared: bool | None = Field(None, description="Let other senders and groups read it. Owner only.")
    # The file that it is imported from.
    source: SkipJsonSchema[Annotated[Lookup, masked_within(1024)] | None] = None


class Written(Stored):
    id: str | None
    path: str
    status: Status | None
    version: int | None
    action: Literal["add", "supersede", "update", "noop", "outdated", "forgotten"]


class PublishInput(LookupInput):
    shared: bool | None = Field(None, description="Let other senders and groups read it.")
    version: int | None = Field(None, description="Refuse if the draft is no longer this version.")


class TopicInput(Input):
    topic: Label = Field(description="Such as home/garden.")
    title: Label | None = None
    description: Content | None = None
    shared: bool | None = Field(None, description="Let other senders and groups see it.")


class TopicWritten(Stored):
    topic: str


class Topic(Output):
    topic: str
    title: str
    description: str | None
    shared: bool
    articles: int = Field(description="In it and under it.")


class Topics(Output):
    topics: list[Topic]


class ListInput(Input):
    topic: Name | None = Field(None, description="Only this topic and those under it.")
    tag: Name | None = None
    lookup: Lookup | None = Field(None, description="Only this article or draft.")
    drafts: bool | None = Field(None, description="The drafts instead of the articles.")
    after: str | None = Field(None, description="The last id of the page before.")
    limit: int | None = Field(None, ge=1, le=1000, description="200 by default.")


class Article(Output):
    id: str
    path: str
    target: str = Field(description="Its path once it is published.")
    status: Status
    topic: str
    slug: str
    title: str
    content: str
    tags: list[str]
    shared: bool
    audience: str
    said_by: str
    version: int
    updated_at: datetime
    replaces: str | None = Field(description="The article that this draft would replace.")


class Articles(Output):
    articles: list[Article]


WRITE = Operation(
    "wiki_write",
    "Write or revise a wiki article. Unless the owner asks in private, it is saved as a draft.",
    WriteInput,
    Written,
    "write",
    extra_tool=True,
)
PUBLISH = Operation("wiki_publish", "Publish a wiki draft.", PublishInput, Written, "admin", extra_tool=True)
TOPIC = Operation(
    "wiki_topic", "Create or describe a wiki topic.", TopicInput, TopicWritten, "admin", extra_tool=True
)
TOPICS = Operation(
    "wiki_topics", "List the wiki's topics.", Nothing, Topics, "read", rows="topics", extra_tool=True
)
LIST = Operation(
    "wiki_list", "Page through articles or drafts.", ListInput, Articles, "read", rows="articles"
)
