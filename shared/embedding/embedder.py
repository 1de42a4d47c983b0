"""The configured embedding model behind one interface, whether it runs here or at an endpoint."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from ...config.settings import Settings
from ..model.errors import Unavailable
from .encoders import Encoder, Vectors
from .endpoint import HARMLESS_TEXT, EndpointEncoder
from .model import CompiledModel


@dataclass(frozen=True, kw_only=True)
class Embedder:
    identity: str  # vectors are comparable exactly when this is equal
    encoder: Encoder
    query_prompt: str
    document_prompt: str

    @classmethod
    def of_model(cls, model: CompiledModel, encoder: Encoder) -> "Embedder":
        prompts = {"query_prompt": model.query_prompt, "document_prompt": model.document_prompt}
        return cls(identity=model.identity, encoder=encoder, **prompts)

    @classmethod
    def of_endpoint(cls, settings: Settings, *, timeout: float, attempts: int) -> "Embedder":
        """Returns the endpoint's embedder after one request, which proves it and gives the dimension."""
        encoder = EndpointEncoder(settings, timeout=timeout, attempts=attempts)
        prompts = {
            "query_prompt": settings.query_prompt or "",
            "document_prompt": settings.document_prompt or "",
        }
        dimensions = encoder.encode([HARMLESS_TEXT]).shape[1]
        origin = (str(settings.embedding_url), prompts["document_prompt"], dimensions)
        digest = hashlib.sha256(repr(origin).encode()).hexdigest()
        return cls(identity=f"{settings.model}@{digest[:12]}", encoder=encoder, **prompts)

    def query(self, text: str) -> Vectors:
        vector: Vectors = self.encoder.encode([self.query_prompt + text])[0]
        if not vector.any():
            raise Unavailable("the embeddings endpoint refused the query.")
        return vector

    def documents(self, chunks: Sequence[str]) -> Vectors:
        return self.encoder.encode([self.document_prompt + chunk for chunk in chunks])
