"""The default embedder with a cache on disk, and as an endpoint on loopback for memory-core."""

import hashlib
import json
import os
import sqlite3
import threading
from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from anchor.semantic.config import DEFAULT_MODEL
from anchor.semantic.embedder import Embedder, Vector
from anchor.semantic.local import LocalEmbedder


class CachedEmbedder(LocalEmbedder):
    """Embeds each text once across runs, but the `timed` ones every time."""

    def __init__(self, timed: Collection[str] = ()) -> None:
        super().__init__(DEFAULT_MODEL)
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "anchor-bench"
        folder.mkdir(parents=True, exist_ok=True)
        self._timed, self._lock = timed, threading.Lock()
        self._cache = sqlite3.connect(
            folder / "vectors.sqlite", 60, isolation_level=None, check_same_thread=False
        )
        self._cache.executescript("""
            pragma journal_mode = wal; pragma synchronous = off;
            create table if not exists vectors (digest blob primary key, vector blob)
        """)
        super().embed([])  # Loads the model, which `understands` needs.

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        return [self._embed_one(text) for text in texts]

    def _embed_one(self, text: str) -> Vector:
        if text in self._timed:
            return super().embed([text])[0]
        digest = hashlib.sha256(f"{self.name}\n{text}".encode()).digest()
        with self._lock:
            found = self._cache.execute("select vector from vectors where digest = ?", [digest]).fetchone()
        if found:
            return array("f", found[0]).tolist()
        (vector,) = super().embed([text])
        with self._lock:
            self._cache.execute("replace into vectors values (?, ?)", [digest, array("f", vector).tobytes()])
        return vector


@contextmanager
def serve(embedder: Embedder, longest: int | None = None) -> Iterator[str]:
    """Answer OpenAI's embeddings requests. Gives the base URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            vectors = embedder.embed([text[:longest] for text in texts])
            body = json.dumps(
                {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}
            ).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()
