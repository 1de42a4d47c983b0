"""The model-labelled sentences that a judge is fitted on."""

from pathlib import Path
from typing import NamedTuple

from ...model.memory_types import JUDGED_TYPES

# Throwaway sentences differ too much from each other to be learned as one class.
_THROWAWAY_LABELS = ("chat", "task", "question", "status", "knowledge", "opinion", "pasted")
LABELS = (*JUDGED_TYPES, *_THROWAWAY_LABELS)
TRAINING_SET = Path(__file__).with_name("training.tsv")


class Example(NamedTuple):
    label: str
    text: str


def read_examples(path: Path = TRAINING_SET) -> list[Example]:
    """Each line is a label, a tab and a sentence."""
    return [Example(*line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()]
