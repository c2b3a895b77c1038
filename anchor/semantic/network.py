"""The part of the local embedder that needs the `semantic` extra."""

from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from anchor.semantic.embedder import Vector

_MOST_TOKENS = 256


class Network:
    def __init__(self, weights: Path, tokenizer_file: Path) -> None:
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]

    def pieces(self, text: str) -> list[str]:
        return list(self._tokenizer.tokenize(text))

    def embed(self, text: str) -> Vector:
        """One text at a time: in a quantised model, the others of a batch would change its vector."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        vector: Vector = np.atleast_2d(output).mean(axis=0).tolist()
        return vector
