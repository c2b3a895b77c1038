"""Which embedder to use."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from anchor.errors import AnchorError
from anchor.openclaw import host_config
from anchor.semantic.embedder import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
EXTRA = ("huggingface_hub", "onnxruntime", "tokenizers")

Embeddings = str | os.PathLike[str] | Embedder | None


def choose_embedder(source: Embeddings = None, options: Mapping[str, Any] | None = None) -> Embedder | None:
    """From the argument, else the environment, else the plugin's options. None means words alone."""
    if isinstance(source, Embedder):
        return source
    if source := os.fspath(source or os.environ.get("ANCHOR_EMBEDDINGS", "")):
        model, key = os.environ.get("ANCHOR_EMBEDDINGS_MODEL"), os.environ.get("ANCHOR_EMBEDDINGS_KEY")
        return named_embedder(source, model, key)
    options = host_config.plugin_config() if options is None else options
    return named_embedder(*map(options.get, ("embeddings", "embeddingsModel", "embeddingsKey")))


def named_embedder(source: str | None, model: str | None = None, key: str | None = None) -> Embedder | None:
    """`source` is off, a model's name on Hugging Face, a folder, or the URL of an endpoint."""
    if source is None and not all(map(find_spec, EXTRA)):
        return None
    source = (source or DEFAULT_MODEL).strip()
    if source.lower() == "off":
        return None
    if not source.startswith(("http://", "https://")):
        from anchor.semantic.local import LocalEmbedder

        return LocalEmbedder(source)
    if not model:
        raise AnchorError(
            "configuration",
            "An embeddings endpoint needs the name of its model. "
            "Set ANCHOR_EMBEDDINGS_MODEL, or the plugin's option embeddingsModel.",
        )
    from anchor.semantic.endpoint import EndpointEmbedder

    return EndpointEmbedder(source, model, key)
