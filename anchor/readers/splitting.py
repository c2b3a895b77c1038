"""Cut a text that is too long for one row into parts that lose nothing."""

from collections.abc import Iterator

from anchor.masking import mask

# Masking can lengthen a text, so parts stay well below the limits of the operations.
PART_CHARS = 50_000


def parts(text: str) -> Iterator[str]:
    """Yield the text whole, or in parts that end between lines or words where they can."""
    if len(text) <= PART_CHARS:
        yield text
        return
    text, _ = mask(text)  # a credential that is cut in two would no longer be recognised
    start = 0
    while len(text) - start > PART_CHARS:
        limit = start + PART_CHARS
        cuts = (text.rfind(gap, limit - PART_CHARS // 2, limit) + 1 for gap in ("\n\n", "\n", " "))
        end = next(filter(None, cuts), limit)
        yield text[start:end]
        start = end
    yield text[start:]
