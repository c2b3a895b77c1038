"""Keys, with which clients reach a server."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from anchor.operations.base import Input, Moment, Name, Operation, Output
from anchor.operations.workspace import Nothing

Permission = Literal["read", "write", "admin"]


class KeyInput(Input):
    permission: Permission
    name: Name | None = Field(None, description="What it is for.")
    workspaces: list[Name] | None = Field(
        None, max_length=1000, description="Names, or * for all. The current one by default."
    )
    scopes: list[Name] | None = Field(None, description="It writes with these, and reads no other scopes.")
    expires_at: Moment | None = None


class NewKey(Output):
    id: str
    key: str = Field(repr=False, description="Shown only this once.")


class Key(Output):
    id: str
    name: str | None
    user: str = Field(validation_alias="user_name")
    permission: Permission
    workspaces: list[str]
    scopes: list[str] | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class Keys(Output):
    keys: list[Key]


class RevokeInput(Input):
    id: UUID


class Revoked(Output):
    revoked_at: datetime


CREATE = Operation("key_create", "Make a key for the server.", KeyInput, NewKey, "admin")
LIST = Operation("key_list", "The user's keys, without their secrets.", Nothing, Keys, "admin", rows="keys")
REVOKE = Operation("key_revoke", "End a key at once.", RevokeInput, Revoked, "admin")
