"""What turns text into vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

Vector = list[float]


class Embedder(ABC):
    """Subclass it to bring a model of your own: `anchor.connect(embeddings=MyEmbedder())`."""

    name: str
    """Vectors are compared only with those made under the same name."""

    may_hang = True
    """Whether a query needs a deadline, and so a thread of its own."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """A vector for each text. It may block or raise, and is called from several threads."""

    def is_at_hand(self) -> bool:
        """False while the first use would start a download."""
        return True

    def understands(self, query: str) -> bool:
        """False for a query whose vector would be noise."""
        return True
