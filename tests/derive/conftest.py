import itertools

import pytest


@pytest.fixture
def tell(memory):
    """Say something on a day of March 2026, and wait until it is derived from."""
    numbers = itertools.count()

    def tell(day, text, *, session=None, caller=None, speaker=None, sync=True):
        message = {"id": f"m{next(numbers)}", "role": "user", "text": text, "speaker": speaker}
        message["at"] = f"2026-03-{day:02}T12:00:00Z"
        memory.call("retain", {"session": session or f"day{day}", "messages": [message]}, caller)
        if sync:
            memory.sync()
        return message["id"]

    return tell


@pytest.fixture
def believed(memory):
    return lambda caller=None: sorted(
        m["content"] for m in memory.call("memory_list", {}, caller)["memories"]
    )
