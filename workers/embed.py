"""The embed pool: turns batches of pieces into vectors. It touches only Redis and the model cache."""

import json
import os
import shutil
import time

from ..shared import keys
from ..shared.bus import REPLY_SECONDS
from ..shared.embedding.compiling import CompilingFailed, run_compiler
from ..shared.embedding.cross_encoder import compiled_cross_encoder
from ..shared.embedding.embedder import Embedder
from ..shared.embedding.encoders import Encoder, OnnxEncoder, TorchEncoder
from ..shared.embedding.model import Model, compiled_model, model_folder
from ..shared.errors import AfterwordError
from ..shared.health import ModelReport, ModelState
from ..shared.keys import Stage
from ..shared.store.vectors import STORED_AS
from .pool import PoolWorker, wake
from .runtime import log

NICENESS = 10  # hooks, keyword indexing and searches go first
ENDPOINT_ATTEMPTS = 5
RETRY_SECONDS = (60, 300, 1800)


class EmbedWorker(PoolWorker):
    stage = Stage.EMBED

    def prepare(self) -> None:
        os.nice(NICENESS)
        self._loaded: Embedder | None = None
        self._report(ModelState.PREPARING, reason="loading")
        self.runtime.in_background(self._keep_trying)

    def handle(self, ids: list[str]) -> None:
        redis = self.runtime.redis
        for batch in ids:
            # A batch that is dropped here is offered again.
            if not self._loaded or not (pieces := redis.get(keys.embed_batch(batch))):
                continue
            vectors = self._loaded.documents(json.loads(pieces)).astype(STORED_AS).tobytes()
            if batch.startswith(keys.ASKED_BATCH):
                reply = keys.reply(batch)
                redis.pipeline().rpush(reply, vectors).expire(reply, REPLY_SECONDS).execute()
                continue
            result = {"batch": batch, "model": self._loaded.identity, "vectors": vectors}
            redis.pipeline().xadd(keys.VECTORS, result).unlink(keys.embed_batch(batch)).execute()
            wake(redis, Stage.INDEX)

    def _keep_trying(self) -> None:
        pauses = iter(RETRY_SECONDS)
        while not self._try_loading():
            time.sleep(next(pauses, RETRY_SECONDS[-1]))

    def _try_loading(self) -> bool:
        try:
            embedder, runtime = self._load()
        except Exception as error:
            reason = self.runtime.scrubber.text(str(error))[:400]
            log.warning("the model cannot be had", reason=reason)
            self._report(ModelState.FAILED, reason=reason)
            return False
        self._loaded = embedder
        self._report(ModelState.READY, identity=embedder.identity, runtime=runtime)
        wake(self.runtime.redis, Stage.INDEX)
        return True

    def _load(self) -> tuple[Embedder, str]:
        settings = self.runtime.settings
        if settings.rerank_model and not compiled_cross_encoder(settings):
            self._compile("cross-encoder", settings.rerank_model)  # for the query worker
        if url := settings.embedding_url:
            timeout = settings.embedding_timeout
            return Embedder.of_endpoint(
                settings, timeout=timeout, attempts=ENDPOINT_ATTEMPTS
            ), f"at {url.host}"
        if not compiled_model(settings):
            self._compile("embedding", settings.model)
        if not (model := compiled_model(settings)):
            raise AfterwordError(f"{model_folder(settings)} is damaged. Remove it.")
        encoder, runtime = self._encoder(model)
        return Embedder.of_model(model, encoder), runtime

    def _compile(self, kind: str, name: str) -> None:
        self._report(ModelState.PREPARING, reason="downloading and compiling it, once")
        try:
            run_compiler(self.runtime.settings, kind, name)
        except CompilingFailed as error:
            log.warning("compiling failed", model=name, output=error.output)
            if kind == "embedding":
                raise
            raise AfterwordError(f"the `rerank_model` failed: {error}") from error

    def _encoder(self, model: Model) -> tuple[Encoder, str]:
        settings = self.runtime.settings
        device = settings.device
        if device == "auto":
            device = "cuda" if model.manifest.cuda else "cpu"
        if device != "cpu":
            try:
                return TorchEncoder(model, device), f"torch on {device}"
            except Exception:
                if settings.device != "auto":
                    raise
                log.exception("the GPU cannot be used; running on the CPU")
        try:
            return OnnxEncoder(model, settings.embed_threads), f"{model.manifest.precision} ONNX on the CPU"
        except Exception:
            shutil.rmtree(model.folder, ignore_errors=True)  # damaged; the next try compiles it anew
            raise

    def _report(self, state: ModelState, **details: str) -> None:
        report = ModelReport(name=self.runtime.settings.model, state=state, **details)
        self.runtime.redis.set(keys.MODEL, json.dumps(vars(report)))
