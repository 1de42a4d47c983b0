"""The part of a typed statement that says what holds, as opposed to asking or complaining."""

import re

from ...text.sentences import sentences_in

_ASKS = re.compile(
    r"\?\W*$|^\W*(?:\w+,? )?(?:why|how come"
    r"|(?:are|did|can|could|should|shall|do|is)(?:n'?t)? (?:you|we|i|this|it))\b",
    re.IGNORECASE,
)
# "You edited main, not the branch" asks for the opposite of what it says.
_COMPLAINS = re.compile(
    r"\byou(?:'re| are| were|'ve| have(?! to)| did"
    r"|(?: just| still)? (?:\w+[^e]ed|made|wrote|ran|forgot|keep))"
    r"(?:n'?t)?\b(?! (?:now )?(?:allowed|free|welcome)\b)|\bi (?:still )?(?:do|ca|did)(?:n'?t| not) see\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?:[,;] | - )(?!not\b)")


def claim_in(text: str) -> str:
    """Returns the text without its questions, and without what it says that the agent has done."""
    sentences = [each for each in sentences_in(text.replace("’", "'")) if not _ASKS.search(each)]
    return " ".join(map(_without_complaints, sentences))


def _without_complaints(sentence: str) -> str:
    if not _COMPLAINS.search(sentence):
        return sentence
    return ", ".join(each for each in _CLAUSE_END.split(sentence) if not _COMPLAINS.search(each))
