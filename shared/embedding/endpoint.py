"""Embeddings from an OpenAI-compatible endpoint, for users who opt in. Only scrubbed text is sent."""

import http.client
import json
import time
import urllib.error
import urllib.request
from collections.abc import Sequence

import numpy as np

from ...config.settings import Settings
from ..errors import Unavailable
from .encoders import Vectors

LONGEST_WAIT_SECONDS = 30
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504)


class EndpointEncoder:
    def __init__(self, settings: Settings, *, timeout: float, attempts: int) -> None:
        base = str(settings.embedding_url).rstrip("/")
        self._url = base if base.endswith("/embeddings") else f"{base}/embeddings"
        self._settings, self._timeout, self._attempts = settings, timeout, attempts

    def encode(self, texts: Sequence[str]) -> Vectors:
        size = self._settings.embedding_batch
        return np.concatenate(
            [self._with_retries(texts[at : at + size]) for at in range(0, len(texts), size)]
        )

    def _with_retries(self, texts: Sequence[str]) -> Vectors:
        for attempt in range(1, self._attempts + 1):
            wait = 2.0 ** (attempt - 2)
            try:
                return self._request(texts)
            except urllib.error.HTTPError as error:
                # Its body is left out: providers quote the key in it.
                fault = f"answered {error.code} {http.client.responses.get(error.code, '')}"
                if error.code not in _PASSING_STATUSES:
                    break
                asked = error.headers.get("Retry-After", "")
                wait = float(asked) if asked.replace(".", "", 1).isdigit() else wait
            except (OSError, http.client.HTTPException) as error:
                fault = f"did not answer ({getattr(error, 'reason', error)})"
            if attempt < self._attempts:
                time.sleep(min(wait, LONGEST_WAIT_SECONDS))
        raise Unavailable(f"the embeddings endpoint {fault}.")

    def _request(self, texts: Sequence[str]) -> Vectors:
        body = {"model": self._settings.model, "input": list(texts), "encoding_format": "float"}
        request = urllib.request.Request(
            self._url, json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        if key := self._settings.embedding_api_key:
            request.add_unredirected_header("Authorization", f"Bearer {key.get_secret_value().strip()}")
        with urllib.request.urlopen(request, timeout=self._timeout) as response:
            reply = response.read()
        try:
            rows = sorted(json.loads(reply)["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unavailable("the embeddings endpoint's answer is not a list of vectors.") from None
        if len(vectors) != len(texts) or not np.all(np.isfinite(lengths) & (lengths > 0)):
            raise Unavailable("the embeddings endpoint did not give one usable vector for each text.")
        return np.asarray(vectors / lengths, np.float32)
