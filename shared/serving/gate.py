"""The evidence that a record needs before a prompt brings it."""

import re
from typing import NamedTuple

from ..model.records import Kind, Origin
from ..model.stance import is_setup_fact, is_standing_rule
from ..search.evidence import Evidence

MOSTLY_SHARED, ITS_ALLOWANCE = 0.3, 0.08  # this coverage, by several words, lowers the bar by so much
_CODE_NAME = re.compile(r"[a-z][A-Z]|\w[._/-]\w")


class Bar(NamedTuple):
    """The least that a record's evidence and the prompt must have."""

    similarity: float
    prompt_words: int = 2  # "commit this" means the same as every other "commit this"
    coverage_without_vector: float = 2  # out of reach, unless two words are shared


def shortfall(evidence: Evidence, prompt_words: int) -> str | None:
    """Returns why the evidence is too weak, or None if it passes."""
    if evidence.names:
        return None
    bar = _bar(evidence)
    if evidence.similarity is None:
        passes = evidence.coverage >= bar.coverage_without_vector
    else:
        mostly_shared = len(evidence.words) > 2 and evidence.coverage >= MOSTLY_SHARED
        passes = evidence.similarity >= bar.similarity - ITS_ALLOWANCE * mostly_shared
    if passes:
        return "the prompt says too little" if prompt_words < bar.prompt_words else None
    if len(evidence.words) >= 2:
        return "it shares words, but not the meaning"
    return "it shares fewer than two uncommon words, and is no strong match in meaning"


def _bar(evidence: Evidence) -> Bar:
    """Returns the bar to pass: the less a record shares with the prompt, the closer its meaning must be."""
    record, shared = evidence.record, min(len(evidence.words), 2)
    if record.kind is Kind.MEMORY and record.origin != Origin.OBSERVED:
        # Somebody chose to say it, and it is short, so what it shares with a prompt is rarely chance.
        # A rule that a start had no room for is wanted there anyway, so it is little loss to bring it.
        opens = shared == 1 and (is_standing_rule(record) or is_setup_fact(record))
        return (Bar(0.5), Bar(0.3 if opens else 0.42), Bar(0.25, 2, 0.2))[shared]
    # One project's sessions all sound alike. It is a file's or a symbol's name that tells them apart.
    if any(map(_CODE_NAME.search, evidence.words)):
        return Bar(0.5, 3, 0.6) if shared == 2 else Bar(0.58, 4)
    return Bar(0.62, 3, 0.6) if shared == 2 else Bar(0.8, 8)
