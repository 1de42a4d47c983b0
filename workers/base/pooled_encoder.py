"""Vectors on request from the embed pool, so that another worker need not hold the model too."""

import json
import uuid
from collections.abc import Callable, Sequence

import numpy as np

from ...shared.bus.health import ModelState, model_report
from ...shared.embedding.embedder import Embedder
from ...shared.embedding.encoders import RememberingEncoder, Vectors
from ...shared.model.errors import Unavailable
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.store.vectors import STORED_AS
from .pool import enqueue
from .runtime import REDIS_TIMEOUT_SECONDS, Runtime

TEXTS_PER_JOB = 64
WAIT_SECONDS = REDIS_TIMEOUT_SECONDS - 5


class PooledEncoder:
    def __init__(self, runtime: Runtime, progress: Callable[[], None]) -> None:
        self._runtime, self._progress = runtime, progress

    def encode(self, texts: Sequence[str]) -> Vectors:
        starts = range(0, len(texts), TEXTS_PER_JOB)
        return np.concatenate([self._batch(texts[at : at + TEXTS_PER_JOB]) for at in starts])

    def _batch(self, texts: Sequence[str]) -> Vectors:
        redis, name = self._runtime.redis, keys.ASKED_BATCH + uuid.uuid4().hex
        redis.set(keys.embed_batch(name), json.dumps(list(texts)), ex=WAIT_SECONDS)
        enqueue(redis, Stage.EMBED, [name], at_front=True)
        if not (reply := redis.blpop([keys.reply(name)], WAIT_SECONDS)):
            raise Unavailable("the embed pool does not answer")
        self._progress()
        return np.frombuffer(reply[1], STORED_AS).reshape(len(texts), -1).astype(np.float32)


class PooledModel:
    """The embed pool's model. It remembers vectors from run to run, since each asks for many again."""

    def __init__(self, runtime: Runtime, progress: Callable[[], None]) -> None:
        self._runtime, self._progress = runtime, progress
        self._embedder: Embedder | None = None

    def embedder(self) -> Embedder | None:
        """Returns an embedder that asks the pool, if that is ready. The pool adds the document prompt."""
        report = model_report(self._runtime.redis)
        if not report or report.state != ModelState.READY or not report.identity:
            return None
        if not self._embedder or self._embedder.identity != report.identity:
            encoder = RememberingEncoder(PooledEncoder(self._runtime, self._progress))
            self._embedder = Embedder(
                identity=report.identity, encoder=encoder, query_prompt="", document_prompt=""
            )
        return self._embedder
