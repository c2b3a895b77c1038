"""What an operation is, and how its input is checked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import reduce
from operator import getitem
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema

from anchor.errors import AnchorError, faults
from anchor.masking import MASK, mask

MAX_CONTENT = 100_000
MAX_MESSAGE = 200_000
MAX_QUERY = 10_000
MAX_BATCH = 5_000
MAX_BATCH_CHARACTERS = 16_000_000


class Contract(BaseModel):
    """camelCase on the wire, snake_case in Python and SQL."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)


class Input(Contract):
    """Arguments. One that is left out takes the default of the SQL function."""

    model_config = ConfigDict(extra="forbid")


class Output(Contract):
    queued: SkipJsonSchema[bool | None] = None  # the write waits in this machine's spool
    cached: SkipJsonSchema[bool | None] = None  # an earlier answer stands in
    retraction: SkipJsonSchema[str | None] = None  # `anchor.last_retraction()`, for a server to pass on

    @classmethod
    def read(cls, result: dict[str, Any]) -> Self:
        """From a SQL function's row, or from the wire form, which leaves nulls out."""
        try:
            return cls.model_validate(result)
        except ValidationError as error:
            for *path, name in (problem["loc"] for problem in error.errors() if problem["type"] == "missing"):
                reduce(getitem, path, result)[name] = None  # type: ignore[arg-type, index]
        return cls.model_validate(result)

    @classmethod
    def while_queued(cls, masked: int) -> Self:
        """Nothing is known yet of what the write will do."""
        fields: dict[str, Any] = dict.fromkeys(cls.model_fields) | {"queued": True, "masked": masked}
        return cls.model_construct(**fields)  # type: ignore[return-value]

    def wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Stored(Output):
    masked: int = Field(0, description="How many credentials were masked before storing.")


@dataclass
class Reading:
    """What the validators of one call need, and what they found."""

    zone: tzinfo
    masked: int = 0


def masked_within(limit: int) -> AfterValidator:
    """A mask can be longer than its secret. Where that would pass the limit, an asterisk stands in."""

    def validate(text: str, info: ValidationInfo) -> str:
        text, count = mask(text)
        if count and info.context:
            info.context.masked += count
        return text.replace(MASK, "*") if len(text) > limit else text

    return AfterValidator(validate)


def _not_a_count(value: Any) -> Any:
    """Any number would pass for Unix time, which makes `2030` a moment in 1970."""
    if (number := re.fullmatch(r"[-+]?(\d+)(\.\d*)?", str(value))) and len(number[1]) not in (10, 13):
        raise ValueError("write it as YYYY-MM-DD, or with a time as YYYY-MM-DDTHH:MM")
    return value


def _in_zone(moment: datetime, info: ValidationInfo) -> datetime:
    if moment.year in (1, 9999):  # In another zone it could fall outside the years that can be read back.
        moment = moment.replace(day=min(max(moment.day, 3), 28))
    return moment if moment.tzinfo or not info.context else moment.replace(tzinfo=info.context.zone)


Moment = Annotated[datetime, BeforeValidator(_not_a_count), AfterValidator(_in_zone)]
Name = Annotated[str, Field(min_length=1, max_length=256)]
Lookup = Annotated[str, Field(min_length=1, max_length=1024)]
Query = Annotated[str, Field(max_length=MAX_QUERY)]
Content = Annotated[str, Field(min_length=1, max_length=MAX_CONTENT), masked_within(MAX_CONTENT)]
Corpus = Literal["memory", "sessions", "daily", "wiki"]
MemoryType = Literal["fact", "note", "preference", "identity", "goal", "task", "decision", "episode"]


class Caller(Input):
    """Who is asking. Front ends state it; a model never does."""

    owner: bool = False
    sender: Name | None = None
    name: Name | None = Field(None, description="The sender's display name.")
    group: Name | None = None
    incognito: bool | None = None
    session: Name | None = Field(None, description="Links a store or forget to the turn that caused it.")
    agent: Name | None = None
    at: Moment | None = Field(None, description="Now, by the clock that dates the session's messages.")
    visible_sessions: list[str] | None = Field(None, description="The only session keys it may read.")
    only_agent: bool | None = Field(None, description="It may read only its own agent's sessions.")
    time_zone: Name | None = None
    scopes: list[Name] | None = Field(None, description="Write with these, and read no other scopes.")
    late: SkipJsonSchema[bool | None] = None  # it waited in a spool since `at`
    queued_with: SkipJsonSchema[dict[str, str] | None] = None  # the key that it waited for, for SQL to check
    key: SkipJsonSchema[dict[str, str] | None] = None  # a server's own addition, for SQL to check


@dataclass(frozen=True)
class Operation[Out: Output]:
    """A call of the SQL function `anchor.<name>`."""

    name: str
    description: str
    input: type[Input]
    output: type[Out]
    permission: Literal["read", "write", "admin"]
    rows: str | None = None
    """The output's field for the rows of a set-returning function."""
    tool: bool = False
    """Whether the model is offered it by default."""
    extra_tool: bool = False
    """Whether the plugin's option `extraTools` can offer it to the model."""
    embeds: str = ""
    """The input whose vector the function takes as `embedding`, when there is an embedding model."""


def parse[In: Input](contract: type[In], values: Mapping[str, Any], reading: Reading, what: str) -> In:
    """Check and clean input. The error names each bad field and never quotes its value."""
    try:
        return contract.model_validate(_storable(values), context=reading)
    except RecursionError:
        raise AnchorError("invalid_input", f"{what}: the input is nested too deeply.") from None
    except ValidationError as error:
        kinds, causes = {problem["type"] for problem in error.errors()}, faults(error)
    too_large = kinds & {"string_too_long", "too_long", "too_large"}
    raise AnchorError("too_large" if too_large else "invalid_input", f"{what}: {causes}.")


def _storable(value: Any) -> Any:
    """PostgreSQL holds neither NUL nor half of a surrogate pair; the rest of such a text is kept."""
    if isinstance(value, str) and len(value) <= MAX_BATCH_CHARACTERS:  # no copy of what will be refused
        if not value.isascii():
            value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return value.replace("\0", " ")
    if isinstance(value, dict | Mapping):
        return {key: _storable(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple) and len(value) <= 10 * MAX_BATCH:
        return [_storable(item) for item in value]
    return value
