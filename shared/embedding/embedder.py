"""The configured embedding model behind one interface, whether it runs here or at an endpoint."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from ...config.settings import Settings
from ..model.errors import Unavailable
from .encoders import Encoder, Vectors
from .model import CompiledModel


@dataclass(frozen=True)
class Embedder:
    identity: str  # vectors are comparable exactly when this is equal
    encoder: Encoder
    query_prompt: str
    document_prompt: str

    @classmethod
    def of_model(cls, model: CompiledModel, encoder: Encoder) -> "Embedder":
        return cls(model.identity, encoder, model.query_prompt, model.document_prompt)

    @classmethod
    def of_endpoint(cls, settings: Settings, *, timeout: float, attempts: int) -> "Embedder":
        """Returns the endpoint's embedder after one request, which proves it and gives the dimension."""
        from .endpoint import HARMLESS_TEXT, EndpointEncoder  # here, since it brings an HTTP client

        encoder = EndpointEncoder(settings, timeout=timeout, attempts=attempts)
        query_prompt, document_prompt = settings.query_prompt or "", settings.document_prompt or ""
        origin = (str(settings.embedding_url), document_prompt, encoder.encode([HARMLESS_TEXT]).shape[1])
        digest = hashlib.sha256(repr(origin).encode()).hexdigest()
        return cls(f"{settings.model}@{digest[:12]}", encoder, query_prompt, document_prompt)

    def query(self, text: str) -> Vectors:
        vector: Vectors = self.encoder.encode([self.query_prompt + text])[0]
        if not vector.any():
            raise Unavailable("the embeddings endpoint refused the query.")
        return vector

    def documents(self, chunks: Sequence[str]) -> Vectors:
        return self.encoder.encode([self.document_prompt + chunk for chunk in chunks])
