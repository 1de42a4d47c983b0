"""Finding clauses and their verbs, without a parser."""

import re

from . import lexicon
from .lexicon import stem
from .wording import BECAUSE

PREPOSITIONS = lexicon.SCOPE_PREPOSITIONS | lexicon.OTHER_PREPOSITIONS
FUNCTION_WORDS = lexicon.AUXILIARIES | lexicon.COPULAS | lexicon.DETERMINERS | PREPOSITIONS
QUANTITY = re.compile(r"[v$~]?\d[\d.:/x-]*(?:k|st|nd|rd|th)?\+?")

_BREAKS = frozenset((",", ";", ".", "!", "?", "(", ")", "—", " - ", "but", BECAUSE))
_PERSONS = frozenset(("i", "we", "you", "he", "she", "they", "it", "user"))
_OPENS_RULE = frozenset(("always", "never", "please", "not", "only"))
_NEVER_NOUNS = frozenset(
    ("goes", "uses", "lives", "expires", "happens", "listens", "requires", "takes", "lasts")
)
_LEADING_VERBS = (
    lexicon.USES | lexicon.DENIALS | {stem(word) for word in ("run", "keep", "write", "set", "put")}
)


def clauses_of(tokens: list[str]) -> list[tuple[list[str], str]]:
    """Each with the token that opens it, if it is an aside."""
    clauses: list[tuple[list[str], str]] = [([], "")]
    tokens = _without_label(tokens)
    for at, token in enumerate(tokens):
        words = [word.lower() for word in clauses[-1][0]] if token in (":", "and") else []
        following = tokens[at + 1].lower() if at + 1 < len(tokens) else ""
        has_verb = verb_at(words) not in (None, len(words) - 1)
        opens = following in _PERSONS | _OPENS_RULE | {"use", "do"}
        if token in _BREAKS or (token == ":" and (opens or (has_verb and len(words) > 2))):
            is_aside = token in (BECAUSE, "(") or (token == ":" and not opens)
            clauses.append(([], token if is_aside else ""))
        elif token == "and" and has_verb and (opens or stem(following) in lexicon.VERBS):
            clauses.append(([], clauses[-1][1]))
        else:
            clauses[-1][0].append(token)
    return [clause for clause in clauses if clause[0]]


def _without_label(tokens: list[str]) -> list[str]:
    """In "Payments: amounts are in cents" the label is a scope."""
    if ":" not in tokens[1:3]:
        return tokens
    at = tokens.index(":")
    label, rest = tokens[:at], tokens[at + 1 :]
    if len(rest) < 3 or verb_at([word.lower() for word in rest]) is None:
        return tokens
    return ["for", *label, ",", *rest]


def verb_at(words: list[str]) -> int | None:
    """Many nouns are verbs too ("the build runs"), so the surest sign is tried first."""
    for at, word in enumerate(words):
        before = words[at - 1] if at else ""
        if word in lexicon.AUXILIARIES | lexicon.COPULAS:
            return at
        if word in ("that", "which", "when", "if", "who") and at > 1:
            break
        acts = stem(word) not in lexicon.FILLERS and word not in _OPENS_RULE
        if acts and before in _PERSONS | _OPENS_RULE and (before != "user" or stem(word) in lexicon.VERBS):
            return at
    verbs = [
        at
        for at, word in enumerate(words)
        if stem(word) in lexicon.VERBS
        and not word.endswith(("ing", "ion", "ions", "ment", "ments"))
        and not (at and words[at - 1] in lexicon.DETERMINERS | PREPOSITIONS)
    ]
    for at in verbs:  # "the base url changed to"
        if (
            words[at].endswith("ed")
            and stem(words[at]) in lexicon.CHANGES
            and words[at + 1 : at + 2] == ["to"]
        ):
            return at if verbs[0] else verbs[0]
    if verbs[:1] == [0] and len(words) > 1:
        numbered = QUANTITY.fullmatch(words[1]) and stem(words[0]) not in _LEADING_VERBS
        if (
            (len(verbs) > 1 and (numbered or words[0].endswith("s")))
            or (numbered and stem(words[0]) in lexicon.NUMBERED)
            or (len(verbs) > 1 and words[verbs[1]] in _NEVER_NOUNS)
        ):
            del verbs[0]
    while len(verbs) > 1 and verbs[1] == verbs[0] + 1 and stem(words[verbs[0]]) not in _LEADING_VERBS:
        if verbs[0] == 0 and words[2:3] and words[2] in lexicon.SCOPE_PREPOSITIONS | {"to", "with", "as"}:
            break
        del verbs[0]
    if verbs:
        return verbs[0]
    # An unknown verb shows by its ending and by what follows it.
    for at, word in enumerate(words[1:-1], 1):
        if (
            word.endswith("s")
            and words[at - 1] not in FUNCTION_WORDS
            and words[at + 1] in lexicon.DETERMINERS | {"to", "at", "on", "in", "with", "after"}
        ):
            return at
    return 0 if words[1:2] and words[1] in lexicon.DETERMINERS and words[0] not in FUNCTION_WORDS else None
