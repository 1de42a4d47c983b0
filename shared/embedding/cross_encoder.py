"""The optional cross-encoder, which reads a query and a hit together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...config.settings import Settings
from .encoders import open_session, open_tokenizer
from .model import MANIFEST, model_folder

MAX_TOKENS = 192
INPUTS = ("input_ids", "token_type_ids")


class CrossEncoder:
    def __init__(self, folder: Path, threads: int) -> None:
        self._session, self._tokenizer = open_session(folder, threads), open_tokenizer(folder, MAX_TOKENS)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Returns a logit for each text. Each pair is run alone, so that none is padded."""
        scores = []
        for pair in self._tokenizer.encode_batch_fast([(query, text) for text in texts]):
            given = dict(zip(INPUTS, (pair.ids, pair.type_ids), strict=True))
            feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
            scores.append(float(self._session.run(None, feed)[0][0, -1]))
        return scores


def compiled_cross_encoder(settings: Settings) -> Path | None:
    folder = settings.rerank_model and model_folder(settings, settings.rerank_model)
    return folder if folder and (folder / MANIFEST).exists() else None
