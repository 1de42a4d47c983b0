"""A shallow reading of a statement: what it is about, what it says of that, and where that holds."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache

from . import lexicon
from .lexicon import stem
from .wording import BECAUSE, CHANGED, INSTEAD_OF, tokens_of

_BREAKS = frozenset((",", ";", ".", "!", "?", "(", ")", "—", " - ", "but", BECAUSE))
_PERSONS = frozenset(("i", "we", "you", "he", "she", "they", "it", "user"))
_OPENS_RULE = frozenset(("always", "never", "please", "not", "only"))
_PREPOSITIONS = lexicon.SCOPE_PREPOSITIONS | lexicon.OTHER_PREPOSITIONS
_FUNCTION_WORDS = lexicon.AUXILIARIES | lexicon.COPULAS | lexicon.DETERMINERS | _PREPOSITIONS
_CODE = re.compile(r"[_./@:$#]|[a-z][A-Z]|\d|^-")
_QUANTITY = re.compile(r"[v$~]?\d[\d.:/x-]*(?:k|st|nd|rd|th)?\+?")
_PAST = re.compile(r"\w{2,}[^e]ed|was|were|had|did|took|went|bought|ran|found|wrote|met|made|sent")


class Role(Enum):
    SUBJECT = auto()
    VERB = auto()
    OBJECT = auto()
    SCOPE = auto()  # where, when or for what it holds
    ASIDE = auto()  # a reason or a remark


@dataclass(frozen=True)
class Term:
    stem: str
    word: str
    role: Role
    clause: int
    denied: bool = False
    is_name: bool = False
    preposition: str = ""
    kinds: frozenset[str] = frozenset()  # for a value: what it is one of


@dataclass
class Statement:
    terms: list[Term] = field(default_factory=list)
    announces_change: bool = False
    is_event: bool = False  # it tells what happened, not what holds
    is_copular: bool = False
    adds: bool = False  # "also", "too"

    def stems(self, *roles: Role) -> set[str]:
        return {term.stem for term in self.terms if not roles or term.role in roles}

    @property
    def claim(self) -> list[Term]:
        return [term for term in self.terms if term.role is not Role.ASIDE]


@lru_cache(maxsize=1024)
def read(text: str) -> Statement:
    tokens = tokens_of(text)
    statement = Statement(announces_change=CHANGED in tokens)
    statement.adds = any(token.lower() in ("also", "too", "another", "additionally") for token in tokens)
    for number, (clause, is_aside) in enumerate(_clauses([token for token in tokens if token != CHANGED])):
        terms = _Clause(clause, number, statement).terms()
        statement.terms += [replace(term, role=Role.ASIDE) for term in terms] if is_aside else terms
    return statement


def _clauses(tokens: list[str]) -> list[tuple[list[str], bool]]:
    clauses: list[tuple[list[str], bool]] = [([], False)]
    for at, token in enumerate(tokens):
        words = [word.lower() for word in clauses[-1][0]]
        following = tokens[at + 1].lower() if at + 1 < len(tokens) else ""
        has_verb = token in (":", "and") and _verb_at(words) is not None
        opens = following in _PERSONS | _OPENS_RULE | {"use", "do"}
        if token in _BREAKS or (token == ":" and (opens or (has_verb and len(words) > 2))):
            clauses.append(([], token in (BECAUSE, "(") or (token == ":" and not opens)))
        elif token == "and" and has_verb and (opens or stem(following) in lexicon.VERBS):
            clauses.append(([], clauses[-1][1]))
        else:
            clauses[-1][0].append(token)
    return [clause for clause in clauses if clause[0]]


def _verb_at(words: list[str]) -> int | None:
    """Many nouns are verbs too ("the build runs"), so the surest sign is tried first."""
    for at, word in enumerate(words):
        before = words[at - 1] if at else ""
        if word in lexicon.AUXILIARIES | lexicon.COPULAS:
            return at
        if word in ("that", "which", "when", "if", "who") and at > 1:
            break
        if before in _PERSONS | _OPENS_RULE and stem(word) not in lexicon.FILLERS and word not in _OPENS_RULE:
            if before != "user" or stem(word) in lexicon.VERBS:
                return at
    verbs = [
        at
        for at, word in enumerate(words)
        if stem(word) in lexicon.VERBS
        and not word.endswith(("ing", "ion", "ions", "ment", "ments"))
        and not (at and words[at - 1] in lexicon.DETERMINERS | _PREPOSITIONS)
    ]
    if verbs[:1] == [0] and words[0].endswith("s") and len(verbs) > 1:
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
            and words[at - 1] not in _FUNCTION_WORDS
            and words[at + 1] in lexicon.DETERMINERS
        ):
            return at
    return 0 if words[1:2] and words[1] in lexicon.DETERMINERS and words[0] not in _FUNCTION_WORDS else None


_LEADING_VERBS = (
    lexicon.USES | lexicon.DENIALS | {stem(word) for word in ("run", "keep", "write", "set", "put")}
)


class _Clause:
    def __init__(self, tokens: list[str], number: int, statement: Statement) -> None:
        self.tokens, self.number, self.statement = tokens, number, statement
        self.words = [lexicon.NUMBER_WORDS.get(token.lower(), token.lower()) for token in tokens]
        self.stems = [stem(word) for word in self.words]
        self.verb = _verb_at(self.words)
        self.main = self._main_verb()
        self.action = self.stems[self.main] if self.main is not None else ""
        self.changes = self.action in lexicon.CHANGES and self._tells_of_change()

    def terms(self) -> list[Term]:
        self._note_mood()
        terms: list[Term] = []
        role = Role.OBJECT if self.verb is None and self.statement.terms else Role.SUBJECT
        preposition, negated, rejected = "", False, False
        for at, word in enumerate(self.words):
            if at == self.verb:
                role, preposition = Role.OBJECT, ""
            if word == INSTEAD_OF or self._opens_rejected(at):
                rejected, role = True, Role.OBJECT
            elif word == "without" or (word == "no" and any(term.role is Role.OBJECT for term in terms)):
                rejected = True
            elif word in lexicon.NEGATORS or self._denies(at):
                negated = not negated
            elif word in _PREPOSITIONS:
                if self.changes and word in ("to", "with", "by"):
                    rejected = False
                role, preposition = self._role_after(at, role, terms), word
                rejected = rejected and role is not Role.SCOPE
                if word in ("before", "after") and self.words[at + 1 : at + 2]:
                    terms.append(Term(word, word, Role.SCOPE, self.number))
            elif self._has_content(at):
                term = self._term(at, Role.VERB if at == self.main else role, preposition)
                terms.append(replace(term, denied=rejected and term.role is not Role.VERB))
        return self._rearranged([replace(term, denied=term.denied != negated) for term in terms])

    def _main_verb(self) -> int | None:
        """Past auxiliaries, and verbs such as "decided to"."""
        if (at := self.verb) is None:
            return None
        copular = False
        while at < len(self.words):
            word, following = self.words[at], self.words[at + 1 : at + 3]
            copular = copular or word in lexicon.COPULAS
            chained = following[:1] == ["to"] and self.stems[at] not in lexicon.CHANGES | {"go"}
            chained = chained and len(following) == 2 and stem(following[1]) in lexicon.VERBS
            helps = word in lexicon.AUXILIARIES | lexicon.COPULAS | lexicon.NEGATORS | {"to"}
            ends = self.stems[at] in lexicon.DENIALS and following and following[0].endswith("ing")
            if not (helps or chained or ends or (self.stems[at] in lexicon.FILLERS and at > self.verb)):
                known = self.stems[at] in lexicon.VERBS | lexicon.MANY_VALUED
                if copular:
                    participle = word.endswith(("ed", "ing", "en", "ic")) or word in (
                        "kept",
                        "set",
                        "built",
                        "run",
                    )
                    return at if participle and (known or following) and self.tokens[at].islower() else None
                return at if known or at == self.verb or self.words[at - 1] not in ("has", "have") else None
            at += 1
        return None

    def _tells_of_change(self) -> bool:
        """As "we moved to X" does, while "update the changelog" is a rule."""
        assert self.main is not None
        return self.words[self.main].endswith(("ed", "ing", "came", "cut")) or self.action in (
            stem("switch"),
            stem("replace"),
        )

    def _note_mood(self) -> None:
        ended = any(
            each in lexicon.ENDINGS
            and (word.endswith(("ed", "ing")) or word in ("stop", "quit", "left", "sold"))
            for each, word in zip(self.stems, self.words, strict=True)
        )
        self.statement.announces_change |= (
            self.changes or ended or "new" in self.words[:2] or "again" in self.words
        )
        if self.verb is not None and not self.statement.stems(Role.VERB, Role.OBJECT):
            word = self.words[self.verb]
            self.statement.is_copular = word in lexicon.COPULAS and self.main is None
            self.statement.is_event = bool(_PAST.fullmatch(word)) and self.action not in (
                lexicon.CHANGES | lexicon.USES | lexicon.ENDINGS
            )

    def _denies(self, at: int) -> bool:
        return self.stems[at] in lexicon.DENIALS and self.verb is not None and at >= self.verb

    def _opens_rejected(self, at: int) -> bool:
        word = self.words[at]
        compares = self.action in lexicon.USES
        prefers = self.action == stem("prefer") and word == "to" and at > (self.main or 0) + 1
        return (word == "from" and self.changes) or (word == "over" and compares) or prefers

    def _role_after(self, at: int, role: Role, terms: list[Term]) -> Role:
        word = self.words[at]
        if self.verb is None or at < self.verb:
            return Role.SCOPE if word in lexicon.SCOPE_PREPOSITIONS and not terms else role
        has_object = any(term.role is Role.OBJECT for term in terms)
        if word in ("for", "as") and lexicon.ONE_VALUED.get(self.action) == "work":
            return Role.OBJECT
        if word in ("in", "on", "under", "inside"):
            return Role.SCOPE if has_object or self.action in lexicon.AFFIRMATIONS | lexicon.DENIALS else role
        if word in lexicon.SCOPE_PREPOSITIONS or (word == "as" and has_object and self.action in _CHOOSES):
            return Role.SCOPE
        return role if word in ("of", "per") else Role.OBJECT

    def _has_content(self, at: int) -> bool:
        word, each = self.words[at], self.stems[at]
        if word in _FUNCTION_WORDS:
            return self.tokens[at] == "A" and at > 0  # as in "team A"
        if each in lexicon.AFFIRMATIONS and self.verb is not None and at >= self.verb:
            return False
        return each not in lexicon.FILLERS or (word == "user" and at > 1)

    def _term(self, at: int, role: Role, preposition: str) -> Term:
        token = self.tokens[at]
        is_name = bool(_CODE.search(token)) or (token[0].isupper() and (at > 0 or token.isupper()))
        kinds = self._kinds(at, role, preposition)
        if kinds and role is Role.SCOPE:
            role = Role.OBJECT
        each = self.words[at].lstrip("v") if _QUANTITY.fullmatch(self.words[at]) else self.stems[at]
        return Term(each, self.words[at], role, self.number, False, is_name, preposition, kinds)

    def _kinds(self, at: int, role: Role, preposition: str) -> frozenset[str]:
        before = self.stems[at - 1] if at else ""
        if _QUANTITY.fullmatch(self.words[at]):
            tells_apart = role is Role.SUBJECT or (before in lexicon.NUMBERED and at - 1 != self.main)
            if role is Role.SCOPE and before in lexicon.KINDS:
                tells_apart = preposition == "for" or self.action in lexicon.USES
            return frozenset() if tells_apart else frozenset(("number",))
        kinds = lexicon.KINDS.get(self.stems[at], frozenset())
        if role is Role.SCOPE:
            is_last = at + 1 == len(self.words) or self.words[at + 1] in _FUNCTION_WORDS | {INSTEAD_OF}
            is_setting = kinds & lexicon.SETTINGS and self.action != stem("write")
            if preposition not in ("in", "on") or is_setting or not is_last or self.action in lexicon.USES:
                return frozenset()
        return kinds if role is not Role.SUBJECT else frozenset()

    def _rearranged(self, terms: list[Term]) -> list[Term]:
        """Brings other word orders to that of "the subject has this value"."""
        subject = [term for term in terms if term.role is Role.SUBJECT]
        direct = [term for term in terms if term.role is Role.OBJECT and not term.preposition]
        if self.action in (stem("replace"), stem("swap")):
            passive = bool(subject) and not direct
            gone = subject if passive else direct
            return [
                _as_value(term, denied=term in gone) if term in subject + direct else term for term in terms
            ]
        if (self.changes or self.action == "set") and {"to", "from"} & set(self.words):
            return [
                replace(term, role=Role.SUBJECT, kinds=frozenset())
                if term in direct and not term.denied
                else term
                for term in terms
            ]
        if self._names_value_first(subject, direct):
            return [
                _as_value(term, denied=term.denied)
                if term in subject
                else replace(term, role=Role.SUBJECT, kinds=frozenset())
                if term.role is Role.OBJECT and not term.denied
                else term
                for term in terms
            ]
        return terms

    def _names_value_first(self, subject: list[Term], direct: list[Term]) -> bool:
        """As in "Ana owns billing", "pnpm is our package manager" and "Node 20 is required"."""
        if self.verb is None or not 0 < len(subject) <= 2 or self.words[0] in lexicon.DETERMINERS:
            return False
        if self.action in lexicon.ROLES:
            return self.tokens[0][0].isupper() and len(subject) == 1
        if self.words[self.verb] not in lexicon.COPULAS:
            return False
        if self.action in lexicon.USES or stem("require") in self.stems:
            return subject[0].stem in lexicon.KINDS or subject[-1].word[0].isdigit()
        is_definite = self.words[self.verb + 1 : self.verb + 2] in (["our"], ["my"], ["the"])
        return is_definite and any(term.stem in lexicon.ATTRIBUTES for term in direct)


_CHOOSES = lexicon.USES | lexicon.CHANGES


def _as_value(term: Term, *, denied: bool) -> Term:
    kinds = frozenset(("number",)) if _QUANTITY.fullmatch(term.word) else lexicon.KINDS.get(term.stem)
    return replace(term, role=Role.OBJECT, denied=denied, is_name=True, kinds=kinds or frozenset())
