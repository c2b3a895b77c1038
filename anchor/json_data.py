"""JSON objects, the form in which every front end passes calls and results."""

import json
from typing import Any

from anchor.errors import AnchorError

Json = dict[str, Any]


def json_object(text: str | bytes | bytearray, what: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AnchorError("invalid_input", f"{what} is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise AnchorError("invalid_input", f"{what} must be a JSON object, in braces.")
    return value
