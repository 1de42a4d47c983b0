"""Making a sentence stand alone, or finding that it cannot."""

import re

from ...stop_words import STOP_WORDS
from .cues import words_of

_LEAD_IN = re.compile(
    r"""(?:(?:ok(?:ay)?|oh|ah+|hmm+|um+|yes|yeah|yep|nope|also|and|but|so|btw|fyi|actually|anyway|alright
          |please|pls|by\ the\ way|just\ so\ you\ know|for\ (?:future\ reference|the\ record|context))\b[ ,:;.!—–]+
      |(?:no|well|right|great|good|cool|nice|thanks|sorry|wait|again|hey|look|sure|note|important|reminder
          |one\ more\ thing|heads\ up|ps|nb)(?:\ ?[,:;!—–]|\ -)\ *
      |(?:(?:can|could)\ you\ (?:please\ )?|i\ want\ you\ to\ |just\ )?
          (?:remember|(?:keep|bear|have)\ in\ mind|don['’]?t\ forget|note(?=\ that))
          (?:\ that\b|\ this:|\ to\b|\ ?[,:])?\ +
      |[-—–]\ +)""",
    re.IGNORECASE | re.VERBOSE,
)
# "This repo" is the memory's own scope, and "it's fine to ..." points at nothing.
_SELF_CONTAINED = re.compile(
    r"""\b(?:this|these)\ (?:repo\w*|projects?|code\ ?base|monorepo|app|team|company|machine|laptop|workspace
          |service|library|days)\b
      |\bit(?:['’]?s|\ is)\ (?:\w+\ ){1,2}(?:to|that)\b|\b(?:like|prefer|hate|love)\ it\ when\b
      |\bit\ turn(?:s|ed)\ out\b""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTERS = frozenset({"it", "its", "this", "that", "thats", "these", "those", "they", "theyre", "them"})
_ELSEWHERE = re.compile(
    r"""\b(?:the\ (?:above|former|latter|other\ one|(?:first|second|third|last)\ (?:one|part|option))
      |(?:option|approach|step|point|item|number)\ (?:\d|[a-d])|(?:this|that)\ (?:one|way)|like\ (?:this|that|so)
      |do\ the\ same|as\ (?:above|before|discussed))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = frozenset(
    {"always", "never", "use", "please", "ever", "want", "like", "prefer", "think", "make", "sure", "lets"}
    | {"going", "forward", "future", "im", "id", "need", "needs", "keep", "way", "thing", "things"}
)


def without_lead_in(sentence: str) -> str:
    start = 0
    while lead_in := _LEAD_IN.match(sentence, start):
        start = lead_in.end()
    return sentence[start:].strip()


def subject_words(sentence: str) -> list[str]:
    """The words that say what a sentence is about."""
    words = (word.lower() for word in words_of(sentence) if any(map(str.isalnum, word)))
    return [word for word in words if word not in STOP_WORDS and word not in _FILLER | _POINTERS]


def leans_on_context(sentence: str) -> bool:
    """Whether it points at something before it has named anything that could be meant."""
    words = [word.lower() for word in words_of(_SELF_CONTAINED.sub("project", sentence))]
    for at, word in enumerate(words):
        if word in _POINTERS and not (word == "that" and at and words[at + 1 :][1:]):
            return word in ("this", "these", "those") or len(subject_words(" ".join(words[:at]))) < 2
    return False


def points_elsewhere(sentence: str) -> bool:
    """Whether it points at something that the writer's previous sentence would not supply."""
    return bool(_ELSEWHERE.search(sentence))
