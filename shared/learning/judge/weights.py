"""A linear classifier over a sentence's vector and its wording cues: fitting, applying and saving it."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cues import cues_of, strength_of
from .examples import LABELS, Example
from .softmax import Matrix, fit_softmax, softmax

PENALTY = 0.7
VECTOR_SCALE = 2.5  # a typical centred vector's length, where one cue counts 1
LEAST_CUE_COUNT = 4  # rarer cues would only memorise their examples
_SAVED_UNIT = 0.001


@dataclass(frozen=True, kw_only=True)
class Weights:
    """Each row has one number for each of LABELS."""

    identity: str  # of the embedding model; empty for wording alone
    bias: Matrix
    dimensions: Matrix
    cues: dict[str, Matrix]

    def shares(self, sentences: Sequence[str], vectors: Matrix) -> Matrix:
        """For each sentence, the probability of each label."""
        logits = vectors @ self.dimensions + self.bias
        for row, sentence in zip(logits, sentences, strict=True):
            cues = cues_of(sentence)
            # Sorted, so that rounding does not depend on the process's hash seed.
            for cue in sorted(cues & self.cues.keys()):
                row += self.cues[cue] * strength_of(cues)
        return softmax(logits)


def no_vectors(sentences: Sequence[str]) -> Matrix:
    """The embedding of a judge that has no model."""
    return np.zeros((len(sentences), 0), np.float32)


def fit_weights(examples: Sequence[Example], vectors: Matrix, identity: str) -> Weights:
    cue_sets = [cues_of(example.text) for example in examples]
    counts = Counter(cue for cues in cue_sets for cue in cues)
    known = sorted(cue for cue, count in counts.items() if count >= LEAST_CUE_COUNT)
    column_of = {cue: column for column, cue in enumerate(known)}
    sparse = [{column_of[cue]: strength_of(cues) for cue in cues & column_of.keys()} for cues in cue_sets]

    # Models spread their vectors very differently. Standardised, one penalty suits them all.
    centre = vectors.mean(axis=0)
    scale = VECTOR_SCALE / (float(np.linalg.norm(vectors - centre, axis=1).mean()) or 1)
    dense = np.hstack([np.ones((len(examples), 1), np.float32), (vectors - centre) * scale])
    targets = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(example.label) for example in examples]]
    bias, dimensions, cue_rows = np.split(fit_softmax(dense, sparse, targets, PENALTY), [1, 1 + len(centre)])
    return Weights(
        identity=identity,
        bias=bias[0] - centre @ dimensions * scale,
        dimensions=dimensions * scale,
        cues=dict(zip(known, cue_rows, strict=True)),
    )


def save_weights(weights: Weights, path: Path) -> None:
    """Atomically, since several workers may fit at once."""

    def whole(rows: Matrix) -> object:
        return np.rint(rows / _SAVED_UNIT).astype(int).tolist()

    fields = {
        "identity": weights.identity,
        "bias": whole(weights.bias),
        "dimensions": whole(weights.dimensions),
        "cues": {cue: whole(row) for cue, row in weights.cues.items()},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_text(json.dumps(fields, separators=(",", ":")) + "\n")
        os.replace(draft, path)


def load_weights(path: Path) -> Weights | None:
    """None if the file is missing or damaged."""

    def rows(numbers: object) -> Matrix:
        return np.array(numbers, np.float32).reshape(-1, len(LABELS)) * np.float32(_SAVED_UNIT)

    try:
        fields = json.loads(path.read_bytes())
        return Weights(
            identity=fields["identity"],
            bias=rows(fields["bias"])[0],
            dimensions=rows(fields["dimensions"]),
            cues=dict(zip(fields["cues"], rows(list(fields["cues"].values())), strict=True)),
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
