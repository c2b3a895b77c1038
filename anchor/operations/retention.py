"""How long transcripts and the audit trail are kept."""

from pydantic import Field

from anchor.operations.base import Input, Operation, Output


class RetentionInput(Input):
    transcript_days: int | None = Field(None, ge=0, le=36_500, description="Erase older messages. 0: never.")
    audit_days: int | None = Field(None, ge=0, le=36_500, description="Erase older audit rows. 0: never.")


class Retention(Output):
    transcript_days: int | None
    audit_days: int | None
    expired: int = Field(description="How many messages this call erased.")


SET = Operation(
    "set_retention",
    "Set, or with no arguments show, how long messages and audit rows are kept.",
    RetentionInput,
    Retention,
    "admin",
)
