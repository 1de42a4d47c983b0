"""The models on the query side. While one cannot be had, searches go without it."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...config.settings import Settings
from ..embedding.cross_encoder import CrossEncoder, compiled_cross_encoder
from ..embedding.embedder import Embedder
from ..embedding.encoders import OnnxEncoder, Vectors
from ..embedding.model import compiled_model

ENDPOINT_SECONDS = 3  # a search does not wait longer, and does not retry
PAUSE_SECONDS = 15  # after a failure
QUERY_CHARS = 2_000

# Unrelated texts. Their mean vector is what a model gives to any text at all.
BACKGROUND = (
    "The train to the coast leaves at nine.",
    "Can you make the button a little wider?",
    "She won the match in three sets.",
    "Interest rates rose again this quarter.",
    "Simmer the lentils until they are soft.",
    "The function returns null when the list is empty.",
    "Thanks, that sounds good to me.",
    "Volcanoes form where plates meet.",
    "My brother is learning the cello.",
    "The contract may be ended with thirty days' notice.",
    "How long does a passport renewal take?",
    "The build finished without warnings.",
    "Rome fell over several centuries.",
    "Take one tablet with water after meals.",
    "We should paint the fence before it rains.",
    "The novel is told from a dog's point of view.",
)


@dataclass(frozen=True)
class QueryVector:
    vector: Vectors
    background: Vectors


class QueryModel:
    def __init__(self, settings: Settings, on_failure: Callable[[str], None]) -> None:
        self._settings, self._on_failure = settings, on_failure
        self._loaded: tuple[Embedder, Vectors] | None = None
        self._cross_encoder: CrossEncoder | None = None
        self._paused_until = 0.0
        self._loading = threading.Lock()  # searches and prompts share the model, each from its own thread

    def load(self, identity: str | None) -> tuple[Embedder, Vectors] | None:
        """Returns the embedder and its background vector, if it is the model of the stored vectors."""
        if not identity or time.monotonic() < self._paused_until:
            return None
        try:
            with self._loading:
                if not self._loaded and (embedder := self._embedder()):
                    self._loaded = embedder, embedder.documents(BACKGROUND).mean(axis=0)
        except Exception as error:
            self._pause(error)
        return self._loaded if self._loaded and self._loaded[0].identity == identity else None

    def embed(self, scrubbed_query: str, identity: str | None) -> QueryVector | None:
        if not (loaded := self.load(identity)):
            return None
        embedder, background = loaded
        try:
            return QueryVector(embedder.query(scrubbed_query[:QUERY_CHARS]), background)
        except Exception as error:
            self._pause(error)
            return None

    def rescore(self, scrubbed_query: str, texts: Sequence[str]) -> list[float] | None:
        """Returns the cross-encoder's logits, or None without one."""
        try:
            if not self._cross_encoder and (folder := compiled_cross_encoder(self._settings)):
                self._cross_encoder = CrossEncoder(folder, self._settings.embed_threads)
            if not self._cross_encoder:
                return None
            return self._cross_encoder.score(scrubbed_query[:QUERY_CHARS], texts)
        except Exception as error:
            self._on_failure(str(error))
            return None

    def _embedder(self) -> Embedder | None:
        if self._settings.embedding_url:
            return Embedder.of_endpoint(self._settings, timeout=ENDPOINT_SECONDS, attempts=1)
        model = compiled_model(self._settings)
        return Embedder.of_model(model, OnnxEncoder(model, 1)) if model else None

    def _pause(self, error: Exception) -> None:
        self._paused_until = time.monotonic() + PAUSE_SECONDS
        self._on_failure(str(error))
