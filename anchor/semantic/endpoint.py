"""Any server that speaks OpenAI's embeddings API."""

import json
from collections.abc import Sequence
from urllib.parse import urlsplit

from anchor.errors import AnchorError
from anchor.semantic.embedder import Embedder, Vector

_SOCKET_TIMEOUT_SECONDS = 60
_REFUSALS = (400, 413, 422, 500)


class EndpointEmbedder(Embedder):
    def __init__(self, url: str, model: str, key: str | None = None) -> None:
        parts = urlsplit(url)
        if parts.username or not (key or "").strip().isprintable():
            raise AnchorError(
                "configuration",
                "The embeddings endpoint's key must be one line, outside the URL. Put it in "
                "ANCHOR_EMBEDDINGS_KEY, or the plugin's option embeddingsKey.",
            )
        path = parts.path.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self.name, self._url, self._key = model, parts._replace(path=path).geturl(), (key or "").strip()

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        # Some servers refuse a text that is only white space.
        body = {"model": self.name, "input": [text.strip() or "-" for text in texts]}
        headers = {"Content-Type": "application/json", "User-Agent": "anchor-memory"}
        request = Request(self._url, json.dumps(body).encode(), headers)
        if self._key:
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        try:
            with urlopen(request, timeout=_SOCKET_TIMEOUT_SECONDS) as response:
                rows = sorted(json.load(response)["data"], key=lambda row: row.get("index", 0))
            return [[float(number) for number in row["embedding"]] for row in rows]
        except HTTPError as error:
            error.close()  # Its body may quote the text or the key.
            if error.code in _REFUSALS and sum(map(len, texts)) > 1:
                return self._embed_less(texts)
            cause = f"answered with status {error.code}"
        except OSError as error:
            cause = f"cannot be reached: {getattr(error, 'reason', error)}"
        except ValueError, LookupError, TypeError, AttributeError:
            cause = "sent something other than embeddings"
        where = urlsplit(self._url).netloc
        raise AnchorError("unavailable", f"The endpoint at {where} {cause}. Check its URL, model and key.")

    def _embed_less(self, texts: Sequence[str]) -> list[Vector]:
        """Servers limit a batch and a text, each in its own way. One long text must not block the queue."""
        if len(texts) == 1:
            return self.embed([texts[0][: len(texts[0]) // 2]])
        return self.embed(texts[: len(texts) // 2]) + self.embed(texts[len(texts) // 2 :])
