"""The graph of entities."""

from typing import Annotated

from pydantic import Field

from anchor.operations.base import Input, Name, Operation, Output, Stored, masked_within

Words = Annotated[str, Field(min_length=1, max_length=100), masked_within(100)]


class GraphInput(Input):
    entity: Name | None = Field(None, description='Only what lies around this name, or around "me".')
    hops: int | None = Field(None, ge=1, le=3, description="How far around; 2 by default.")
    limit: int | None = Field(None, ge=1, le=1000, description="The most edges; 100 by default.")


class Node(Output):
    id: str
    name: str
    aliases: list[str]
    self: bool = Field(description="Whether it is the caller.")


class Edge(Output):
    source: str
    relation: str
    target: str
    memory_id: str
    citation: str
    said_by: str


class Graph(Output):
    nodes: list[Node]
    edges: list[Edge]


class LinkInput(Input):
    subject: Words = Field(description='A name, or "me".')
    relation: Words = Field(description='Such as "sister", "works at", or "alias" for a second name.')
    object: Words


class Linked(Stored):
    id: str
    path: str


GET = Operation("graph_get", "Entities and how they are related.", GraphInput, Graph, "read", extra_tool=True)
LINK = Operation("graph_link", "Relate two entities.", LinkInput, Linked, "write", extra_tool=True)
