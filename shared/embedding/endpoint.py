"""Embeddings from an OpenAI-compatible endpoint, for users who opt in. Only scrubbed text is sent."""

import json
import logging
import time
from collections.abc import Sequence

import httpx2
import numpy as np

from ...config.settings import Settings
from ..model.errors import Unavailable
from ..network import open_client, route_url
from .encoders import Vectors

HARMLESS_TEXT = "hello"
LONGEST_WAIT_SECONDS = 30
_SHORTEST_CUT_CHARS = 40
_PASSING_STATUSES = frozenset((408, 409, 429, 500, 502, 503, 504))
_REFUSING_STATUSES = frozenset((400, 413, 422, 500))  # local servers answer 500 to a text that is too long


class _Refused(Unavailable):
    """The endpoint refused a request, perhaps because of the texts in it."""


class EndpointEncoder:
    """Asks an endpoint for vectors. A text that it refuses, however far it is shortened, gets zeros."""

    def __init__(self, settings: Settings, *, timeout: float, attempts: int) -> None:
        key = settings.embedding_api_key
        self._url = route_url(str(settings.embedding_url), "/embeddings")
        self._client = open_client(self._url, key.get_secret_value() if key else None)
        self._settings, self._timeout, self._attempts = settings, timeout, attempts

    def encode(self, texts: Sequence[str]) -> Vectors:
        size = self._settings.embedding_batch
        batches = (texts[at : at + size] for at in range(0, len(texts), size))
        return np.concatenate([self._batch(batch) for batch in batches])

    def _batch(self, texts: Sequence[str]) -> Vectors:
        try:
            return self._request(texts, _PASSING_STATUSES)
        except _Refused:
            # An endpoint that refuses this too is at fault itself, and no text is given up on.
            dimensions = self._request([HARMLESS_TEXT], _PASSING_STATUSES).shape[1]
            return self._in_parts(texts, dimensions)

    def _in_parts(self, refused: Sequence[str], dimensions: int) -> Vectors:
        """Embeds the two halves of a refused batch, or the first half of a refused text."""
        if len(refused) > 1:
            parts = [refused[: len(refused) // 2], refused[len(refused) // 2 :]]
        elif len(refused[0]) > _SHORTEST_CUT_CHARS:
            parts = [[refused[0][: len(refused[0]) // 2]]]
        else:
            self._request([HARMLESS_TEXT], _PASSING_STATUSES)  # it may have broken down meanwhile
            logging.warning("the embeddings endpoint refuses a text, which only keywords will find")
            return np.zeros((1, dimensions), np.float32)
        vectors = []
        for part in parts:
            try:
                vectors.append(self._request(part, _PASSING_STATUSES - _REFUSING_STATUSES))
            except _Refused:
                vectors.append(self._in_parts(part, dimensions))
        return np.concatenate(vectors)

    def _request(self, texts: Sequence[str], retried_statuses: frozenset[int]) -> Vectors:
        body = json.dumps({"model": self._settings.model, "input": list(texts), "encoding_format": "float"})
        for attempt in range(1, self._attempts + 1):
            wait, status = 2.0 ** (attempt - 2), None
            try:
                answer = self._client.post(self._url, content=body, timeout=self._timeout)
            except httpx2.HTTPError as error:
                fault = f"did not answer ({error})"
            else:
                if answer.is_success:
                    return _vectors_in(answer.content, len(texts))
                # Its body is left out: providers quote the key in it.
                status = answer.status_code
                fault = f"answered {status} {httpx2.codes.get_reason_phrase(status)}"
                if status not in retried_statuses:
                    break
                asked = answer.headers.get("Retry-After", "")
                wait = float(asked) if asked.replace(".", "", 1).isdigit() else wait
            if attempt < self._attempts:
                time.sleep(min(wait, LONGEST_WAIT_SECONDS))
        raise (_Refused if status in _REFUSING_STATUSES else Unavailable)(f"the embeddings endpoint {fault}.")


def _vectors_in(answer: bytes, count: int) -> Vectors:
    try:
        rows = sorted(json.loads(answer)["data"], key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unavailable("the embeddings endpoint's answer is not a list of vectors.") from None
    if len(vectors) != count or not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise Unavailable("the embeddings endpoint did not give one usable vector for each text.")
    return np.asarray(vectors / lengths, np.float32)
