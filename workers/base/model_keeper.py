"""Getting the model: compiled once in a child process, and tried for again until it can be had."""

import json
import time
from collections.abc import Callable

from ...shared.bus.health import ModelReport, ModelState
from ...shared.embedding.compiling import CompilingFailed, run_compiler
from ...shared.embedding.cross_encoder import compiled_cross_encoder
from ...shared.embedding.embedder import Embedder
from ...shared.embedding.model import CompiledModel, compiled_model, model_folder
from ...shared.model.errors import AfterwordError
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from .pool import wake
from .process import log
from .runtime import Runtime
from .sleeping import before_sleep

ENDPOINT_ATTEMPTS = 5
RETRY_SECONDS = (60, 300, 1800)


class ModelKeeper:
    """Gets the model for one worker, and reports how that goes.

    The one that `decides` says which model the store's vectors are of: the embed pool, or in a team,
    where there may be many pools, the store's query worker.
    """

    def __init__(self, runtime: Runtime, *, decides: bool) -> None:
        self._runtime, self._settings, self._decides = runtime, runtime.settings, decides
        if not before_sleep():  # or else it is ready still, and its jobs only wait a moment
            self._report(ModelState.PREPARING, reason="loading")

    def keep_trying(self, use: Callable[[CompiledModel | Embedder], str]) -> None:
        """Tries until the model can be had. `use` takes it, or the endpoint, and says how it runs."""
        pauses = iter(RETRY_SECONDS)
        while not self._try(use):
            time.sleep(next(pauses, RETRY_SECONDS[-1]))

    def _try(self, use: Callable[[CompiledModel | Embedder], str]) -> bool:
        try:
            runs = use(model := self._get())
        except Exception as error:
            reason = self._runtime.scrubber.text(str(error))[:400]
            log.warning("the model cannot be had", reason=reason)
            self._report(ModelState.FAILED, reason=reason)
            return False
        self._runtime.note_progress(Stage.EMBED, Stage.CONSOLIDATE)  # they waited, and were not stalled
        self._report(ModelState.READY, identity=model.identity, runtime=runs)
        wake(self._runtime.redis, Stage.INDEX)
        return True

    def _get(self) -> CompiledModel | Embedder:
        settings = self._settings
        if self._decides and settings.rerank_model and not compiled_cross_encoder(settings):
            self._compile("cross-encoder", settings.rerank_model)  # for the query worker
        if settings.embedding_url:
            return Embedder.of_endpoint(
                settings, timeout=settings.embedding_timeout, attempts=ENDPOINT_ATTEMPTS
            )
        if not compiled_model(settings):
            self._compile("embedding", settings.model)
        if not (model := compiled_model(settings)):
            raise AfterwordError(f"{model_folder(settings)} is damaged. Remove it.")
        return model

    def _compile(self, kind: str, name: str) -> None:
        self._report(ModelState.PREPARING, reason="downloading and compiling it, once")
        try:
            run_compiler(self._settings, kind, name)
        except CompilingFailed as error:
            log.warning("compiling failed", model=name, output=error.output)
            if kind == "embedding":
                raise
            raise AfterwordError(f"the `rerank_model` failed: {error}") from error

    def _report(self, state: ModelState, **details: str) -> None:
        if self._decides:
            report = ModelReport(name=self._settings.model, state=state, **details)
            self._runtime.redis.set(keys.MODEL, json.dumps(vars(report)))
        else:
            self._runtime.error = details["reason"] if state is ModelState.FAILED else None
