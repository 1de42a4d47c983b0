"""The embed pool: turns batches of chunks into vectors. It touches only Redis and the model cache."""

import json
import shutil
import threading
import time

from ..shared.bus import REPLY_SECONDS
from ..shared.bus.health import model_report
from ..shared.embedding.embedder import Embedder
from ..shared.embedding.encoders import Encoder, OnnxEncoder, TorchEncoder
from ..shared.embedding.model import CompiledModel
from ..shared.model.stages import Stage
from ..shared.protocol import keys
from ..shared.store.vectors import STORED_AS
from .base.model_keeper import ModelKeeper
from .base.pool import PoolWorker, wake
from .base.process import log

_ASK_AGAIN_SECONDS = 0.5


class EmbedWorker(PoolWorker):
    stage = Stage.EMBED
    niceness = 10  # hooks, keyword indexing and searches go first

    def prepare(self) -> None:
        self._has_loaded = threading.Event()
        self._loaded: Embedder | None = None
        self._shared = self.runtime.preparing = self.runtime.role.in_team
        keeper = ModelKeeper(self.runtime, decides=not self._shared)

        def load() -> None:
            keeper.keep_trying(self._use)
            self._has_loaded.set()

        self.runtime.in_background(load)

    def await_readiness(self) -> None:
        """Waits for the model, and in a team for the store's own. Until then the others take the batches."""
        self._has_loaded.wait()
        while self._shared and not self._has_the_stores_model():
            self.runtime.preparing = True
            time.sleep(_ASK_AGAIN_SECONDS)
        self.runtime.preparing = False

    def handle(self, ids: list[str]) -> None:
        redis = self.runtime.redis
        for batch in ids:
            # A batch that is dropped here is offered again.
            if not self._loaded or not (chunks := redis.get(keys.embed_batch(batch))):
                continue
            if self._shared and not self._has_the_stores_model():
                continue
            vectors = self._loaded.documents(json.loads(chunks)).astype(STORED_AS).tobytes()
            if batch.startswith(keys.ASKED_BATCH):
                reply = keys.reply(batch)
                redis.pipeline().rpush(reply, vectors).expire(reply, REPLY_SECONDS).execute()
                continue
            result = {"batch": batch, "model": self._loaded.identity, "vectors": vectors}
            redis.pipeline().xadd(keys.VECTORS, result).unlink(keys.embed_batch(batch)).execute()
            wake(redis, Stage.INDEX)

    def _has_the_stores_model(self) -> bool:
        if not (self._loaded and (wanted := model_report(self.runtime.redis)) and wanted.identity):
            return False
        if wanted.identity != self._loaded.identity:
            self.runtime.error = (
                f"it has the model {self._loaded.identity}, and the store has {wanted.identity}; "
                "give both the same `model` and `document_prompt`"
            )
        elif self.runtime.preparing:
            self.runtime.error = None
        return wanted.identity == self._loaded.identity

    def _use(self, model: CompiledModel | Embedder) -> str:
        if isinstance(model, Embedder):
            url = self.runtime.settings.embedding_url
            self._loaded = model
            return f"at {url and url.host}"
        encoder, runs = self._encoder(model)
        self._loaded = Embedder.of_model(model, encoder)
        return runs

    def _encoder(self, model: CompiledModel) -> tuple[Encoder, str]:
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
