"""A sentence-embedding model in ONNX form, run on one core of this machine."""

import atexit
import errno
import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from anchor.errors import AnchorError
from anchor.semantic.config import DEFAULT_MODEL
from anchor.semantic.embedder import Embedder, Vector

if TYPE_CHECKING:
    from anchor.semantic.network import Network

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"

_SLOTS = 4
_running = threading.Semaphore(_SLOTS)
_loading = threading.Lock()


@atexit.register
def _let_native_calls_end() -> None:
    """A daemon thread that returns from ONNX Runtime while Python shuts down aborts the process."""
    for _ in range(_SLOTS):
        _running.acquire(timeout=5)


class LocalEmbedder(Embedder):
    may_hang = False

    def __init__(self, source: str) -> None:
        path = Path(source).expanduser()
        self._downloads = not (source.startswith((".", "~")) or path.is_absolute() or path.is_dir())
        self.name = source if self._downloads else str(path.resolve())
        cache_home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        self._folder = cache_home / "anchor/models" / source if self._downloads else Path(self.name)
        self._network: Network | None = None

    def is_at_hand(self) -> bool:
        return not self._downloads or (self._folder / TOKENIZER).exists()

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        network, vectors = self._network or self._load(), []
        for text in texts:
            with _running:
                vectors.append(network.embed(text))
        return vectors

    def understands(self, query: str) -> bool:
        """The default model knows English alone, and takes any two texts in another language to be alike.

        Its tokenizer shatters other languages into short pieces.
        """
        if self.name != DEFAULT_MODEL or not self._network:
            return True
        pieces = [piece for piece in self._network.pieces(query) if piece.strip("#").isalpha()]
        letters = sum(len(piece.strip("#")) for piece in pieces)
        inner = sum(piece.startswith("##") for piece in pieces)
        return letters > 1.6 * len(pieces) and (inner < 0.3 * len(pieces) or letters > 3.2 * len(pieces))

    def _load(self) -> Network:
        try:
            if not self.is_at_hand():
                self._download()
            with _loading, _running:
                self._network = _open(self._folder)
        except ImportError as error:
            raise AnchorError(
                "configuration", f"{error.name} is not installed. Install Anchor with its `semantic` extra."
            ) from None
        return self._network

    def _download(self) -> None:
        from huggingface_hub import errors, hf_hub_download

        try:
            try:
                hf_hub_download(self.name, WEIGHTS[0], local_dir=self._folder)
            except errors.RemoteEntryNotFoundError:
                hf_hub_download(self.name, WEIGHTS[1], local_dir=self._folder)
            hf_hub_download(self.name, TOKENIZER, local_dir=self._folder)  # Last, so it marks a whole model.
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in (errno.EACCES, errno.EROFS, errno.ENOSPC):
                message = f"Cannot keep {self.name}: {error}. Set XDG_CACHE_HOME to a writable folder."
                raise AnchorError("unavailable", message) from None
            raise AnchorError(
                "unavailable",
                f"Could not download {self.name} from Hugging Face ({type(error).__name__}). Check the name "
                "and the network, or set ANCHOR_EMBEDDINGS to a folder with the model, or to off.",
            ) from None


@cache
def _open(folder: Path) -> Network:
    """One copy a process, however many connections use it."""
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    if not weights or not (folder / TOKENIZER).is_file():
        raise AnchorError(
            "configuration", f"{folder} lacks model.onnx or {TOKENIZER}. Correct ANCHOR_EMBEDDINGS."
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or ONNX Runtime reports to its maker as it is imported.
    from anchor.semantic.network import Network

    return Network(weights, folder / TOKENIZER)
