"""Making a sentence stand alone, or finding that it cannot."""

import re

from ...text.stop_words import STOP_WORDS
from .cues import words_of

_LEAD_IN = re.compile(
    r"""(?:ok(?:ay)?|oh|ah+|hmm+|um+|ugh+|yes|yeah|yep|nope|nah|also|and|but|so|btw|fyi|actually|anyway|alright
          |please|pls|by\ the\ way|just\ so\ you\ know|for\ (?:future\ reference|the\ record|context)
        )[ ,:;.!—–]+
      |(?:no|well|right|great|good|cool|nice|thanks|sorry|wait|again|hey|look|sure|note|important|reminder
          |all\ good|one\ (?:more\ )?thing|wrong|heads\ up|ps|nb)(?:\ ?[,:;!—–]|\ -)\ *
      |(?P<asked>(?:(?:can|could)\ you\ (?:please\ )?|i\ want\ you\ to\ |just\ )?
          (?:remember|(?:keep|bear|have)\ in\ mind|don['’]?t\ forget|note(?=\ that))
          (?:\ that\b|\ this:|\ to\b|\ ?[,:])?\ +)
      |(?P<standing>(?:can|could|would)\ you\ (?:please\ )?(?=always\ |never\ |stop\ \w+ing\ ))
      |[-—–]\ +""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_TO_REMEMBER = re.compile(r"\b(?:remember|forget)\b(?! to )", re.IGNORECASE)
_QUESTION = re.compile(
    r"""(?:what|why|how|where|which|who)(?:['’]?s|\ (?:is|are|was|were|do|does|did|can|should|would|about))\b
      |(?:can|could|would|should|shall|will|is|are|was|does|did|do(?=\ (?:we|you|i)\b))(?:n?['’]?t)?
       \ (?:you|we|i|it|this|that|there|the)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# "This repo" is the memory's own scope, "this week" its limit, and "it's fine to ..." points at nothing.
_SELF_CONTAINED = re.compile(
    r"""\b(?:this|these)\ (?:repo\w*|projects?|code\ ?base|monorepo|app|team|company|machine|laptop|workspace
          |service|library|days|week|month|sprint)\b
      |\bit(?:['’]?s|\ is)\ (?:\w+\ ){1,2}(?:to|that)\b|\b(?:like|prefer|hate|love)\ it\ when\b
      |^this\ is\ an?\ (?:\S+\ ){0,3}(?:repo\w*|project|code\ ?base|monorepo|shop)\b
      |\bit\ (?:turn(?:s|ed)\ out|was\ (?:agreed|decided))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ELSEWHERE = re.compile(
    r"\b(?:the (?:above|former|latter|same)|(?:option|approach|step|item) (?:\d|[a-d])|like (?:this|that))\b",
    re.IGNORECASE,
)
# How many things a sentence must have named before each of these can refer to one of them.
_POINTERS = dict.fromkeys(("this", "these", "those"), 3)
_POINTERS |= dict.fromkeys(("it", "its", "that", "thats", "they", "theyre", "them"), 2)
_EMPTY_WORDS = (
    STOP_WORDS
    | _POINTERS.keys()
    | {"always", "never", "use", "please", "ever", "want", "like", "prefer", "think", "make", "sure", "lets"}
    | {"going", "forward", "future", "im", "id", "need", "needs", "keep", "way", "thing", "things"}
)


def without_lead_in(sentence: str) -> str:
    """Returns it without "ok, also" or "remember that"."""
    if sentence.startswith("(") and sentence.endswith(")") and sentence.count("(") == 1:
        sentence = sentence[1:-1]
    start, asked = 0, False
    while lead_in := _LEAD_IN.match(sentence, start):
        start = lead_in.end()
        asked = asked or "you" in (lead_in["asked"] or lead_in["standing"] or "").lower()
    # "Can you remember that ...?" asks nothing.
    return sentence[start:].rstrip("? " if asked else " ")


def as_judged(sentence: str) -> str:
    """Returns it without its lead-in, but for a request to remember, which counts in its favour."""
    bare = without_lead_in(sentence)
    lead_in = sentence[: sentence.find(bare)]
    return f"Remember that {bare}" if bare and _ASKS_TO_REMEMBER.search(lead_in) else bare


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!.)\"' ").endswith(("?", "？")) or bool(_QUESTION.match(sentence))


def subject_words(sentence: str) -> list[str]:
    """Returns the words that say what a sentence is about."""
    words = [word.lower() for word in words_of(sentence)]
    names_the_type = words[-2:] == ["use", "any"]
    return list(filter(_names_something, words)) + (["any"] if names_the_type else [])


def leans_on_context(sentence: str) -> bool:
    """Tells whether it points at something that it has not named itself."""
    words = [word.lower() for word in words_of(_SELF_CONTAINED.sub("project", sentence))]
    named = 0
    for at, word in enumerate(words):
        is_conjunction = word == "that" and 0 < at < len(words) - 2
        if named < _POINTERS.get(word, 0) and not is_conjunction:
            return True
        named += _names_something(word)
    return bool(_ELSEWHERE.search(sentence))


def _names_something(word: str) -> bool:
    return word not in _EMPTY_WORDS and any(map(str.isalnum, word))
