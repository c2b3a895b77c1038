import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import anchor
from anchor.semantic.endpoint import EndpointEmbedder

SYNONYMS = {"vehicle": "kia", "pet": "spaniel", "illness": "biopsy"}


class Endpoint(ThreadingHTTPServer):
    """Embeds a text as the sum of a random vector for each long word, plus a part that all share."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.dimensions, self.texts, self.keys = 256, [], set()
        self.longest, self.reply = 10_000, None
        self.answering = threading.Event()
        self.answering.set()

    def vector(self, text):
        words = [SYNONYMS.get(word, word) for word in text.lower().replace("?", " ").split()]
        sources = [random.Random(hashlib.md5(word.encode()).digest()) for word in words if len(word) > 2]
        scale = max(len(sources), 1) ** 0.5
        return [2 + sum(source.uniform(-1, 1) for source in sources) / scale for _ in range(self.dimensions)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server.texts += texts
        server.keys.add(self.headers["Authorization"])
        server.answering.wait()
        data = [{"index": n, "embedding": server.vector(text)} for n, text in enumerate(texts)]
        self.send_response(
            400 if max(map(len, texts)) > server.longest or self.path != "/v1/embeddings" else 200
        )
        self.end_headers()
        self.wfile.write(server.reply or json.dumps({"data": data[::-1]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


@pytest.fixture
def pgvector(sql):
    if not sql.execute("select from pg_extension where extname = 'vector'").rowcount:
        pytest.skip("this server has no pgvector")


@pytest.fixture
def connect(database_url, scope, endpoint, pgvector):
    def connect(model="scripted", url=database_url):
        return anchor.connect(url, **scope, embeddings=EndpointEmbedder(endpoint.url, model))

    return connect


@pytest.fixture
def memory(connect):
    with connect() as memory:
        yield memory
