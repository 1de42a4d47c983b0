"""A shallow reading of a statement, which gives each word its role."""

import re
from dataclasses import replace
from functools import lru_cache

from . import lexicon
from .lexicon import stem
from .statement import NUMBER, ParsedStatement, ParsedTerm, TermRole
from .syntax import FUNCTION_WORDS, PREPOSITIONS, QUANTITY, clauses_of, verb_at
from .wording import CHANGED, INSTEAD_OF, tokens_of

_PARTICLES = frozenset(("up", "down", "out"))
_PARTICIPLES = frozenset(("kept", "set", "built", "run", "sent", "held"))
_YEAR = re.compile(r"20[0-4]\d")
_CODE = re.compile(r"[_./@:$#]|[a-z][A-Z]|\d|^-")
_PAST = re.compile(r"\w{2,}[^e]ed|was|were|had|did|took|went|bought|ran|found|wrote|met|made|sent")
_PLACING_VERBS = frozenset(map(stem, ("store", "save", "host", "deploy", "cache")))
_CHOOSES = lexicon.USES | lexicon.CHANGES


@lru_cache(maxsize=4096)
def read(text: str) -> ParsedStatement:
    tokens = tokens_of(text)
    statement = ParsedStatement(announces_change=CHANGED in tokens)
    statement.is_personal = any(token.lower() in ("i", "user") for token in tokens[:3])
    statement.adds = any(token.lower() in ("also", "too", "another", "additionally") for token in tokens)
    for number, (clause, aside) in enumerate(clauses_of([token for token in tokens if token != CHANGED])):
        terms = _Clause(clause, number, statement).terms()
        if aside == "(" and len(clause) == 1:  # "(staging)"
            terms = [replace(term, role=TermRole.SCOPE, kinds=frozenset()) for term in terms]
        elif aside:
            terms = [replace(term, role=TermRole.ASIDE) for term in terms]
        statement.terms += terms
    return statement


class _Clause:
    def __init__(self, tokens: list[str], number: int, statement: ParsedStatement) -> None:
        self.tokens, self.number, self.statement = tokens, number, statement
        self.words = [lexicon.NUMBER_WORDS.get(token.lower(), token.lower()) for token in tokens]
        self.stems = [stem(word) for word in self.words]
        self.verb = verb_at(self.words)
        self.main = self._main_verb()
        self.action = self.stems[self.main] if self.main is not None else ""
        self.changes = self.action in lexicon.CHANGES and self._tells_of_change()

    def terms(self) -> list[ParsedTerm]:
        self._note_mood()
        terms: list[ParsedTerm] = []
        role = TermRole.OBJECT if self.verb is None and self.statement.terms else TermRole.SUBJECT
        preposition, negated, rejected = "", False, False
        for at, word in enumerate(self.words):
            if at == self.verb:
                role, preposition = TermRole.OBJECT, ""
            if word == INSTEAD_OF or self._opens_rejected(at):
                rejected, role = True, TermRole.OBJECT
            elif word == "without" or (word == "no" and any(term.role is TermRole.OBJECT for term in terms)):
                rejected = True
            elif word in lexicon.NEGATORS or self._denies(at):
                negated = not negated
            elif word in PREPOSITIONS:
                if self.changes and word in ("to", "with", "by"):
                    rejected = False
                role, preposition = self._role_after(at, role, terms), word
                rejected = rejected and role is not TermRole.SCOPE
                if word in ("before", "after") and not self._is_quantity(at + 1):
                    terms.append(ParsedTerm(word, word, TermRole.SCOPE, self.number))
            elif self._has_content(at) and not self._dates_the_change(at, preposition):
                term = self._term(at, TermRole.VERB if at == self.main else role, preposition)
                terms.append(replace(term, denied=rejected and term.role is not TermRole.VERB))
        return self._rearranged([replace(term, denied=term.denied != negated) for term in terms])

    def _main_verb(self) -> int | None:
        """Past auxiliaries, and verbs such as "decided to"."""
        if self.verb is None:
            return None
        at, copular = self.verb, False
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
                    participle = word.endswith(("ed", "ing", "en", "ic")) or word in _PARTICIPLES
                    return at if participle and (known or following) and self.tokens[at].islower() else None
                return at if known or at == self.verb or self.words[at - 1] not in ("has", "have") else None
            at += 1
        return None

    def _tells_of_change(self) -> bool:
        """As "we moved to X" does, while "update the changelog" is a rule."""
        word = self.words[self.main or 0]
        return word.endswith(("ed", "ing", "came", "cut")) or word in ("switch", "replace")

    def _note_mood(self) -> None:
        ended = any(
            each in lexicon.ENDINGS
            and (word.endswith(("ed", "ing")) or word in ("stop", "quit", "left", "sold"))
            for each, word in zip(self.stems, self.words, strict=True)
        )
        self.statement.announces_change |= (
            self.changes or ended or "new" in self.words[:2] or "again" in self.words
        )
        if self.verb is not None and not self.statement.stems(TermRole.VERB, TermRole.OBJECT):
            word = self.words[self.verb]
            linked = not lexicon.COPULAS.isdisjoint(self.words[self.verb : self.main or self.verb + 2])
            self.statement.is_copular = linked and self.main is None
            self.statement.is_passive = (
                linked and self.main is not None and not self.words[self.main].endswith("ing")
            )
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

    def _role_after(self, at: int, role: TermRole, terms: list[ParsedTerm]) -> TermRole:
        word = self.words[at]
        if self.verb is None or at < self.verb:
            return TermRole.SCOPE if word in lexicon.SCOPE_PREPOSITIONS and not terms else role
        has_object = any(term.role is TermRole.OBJECT and term.word not in _PARTICLES for term in terms)
        if word in ("for", "as") and lexicon.ONE_VALUED.get(self.action) == "work":
            return TermRole.OBJECT
        if word == "after" and self._is_quantity(at + 1):
            return TermRole.OBJECT
        if word in ("in", "on") and self._places(at, terms):
            return TermRole.OBJECT
        if word == "to" and has_object and self.action in lexicon.USES and self._is_verb(at + 1):
            return TermRole.SCOPE
        if word in ("in", "on", "under", "inside"):
            is_scope = has_object or self.action in lexicon.AFFIRMATIONS | lexicon.DENIALS
            return TermRole.SCOPE if is_scope else role
        if word in lexicon.SCOPE_PREPOSITIONS or (word == "as" and has_object and self.action in _CHOOSES):
            return TermRole.SCOPE
        return role if word in ("of", "per") else TermRole.OBJECT

    def _places(self, at: int, terms: list[ParsedTerm]) -> bool:
        """As "in S3" does in "store uploads in S3"."""
        is_first = not any(term.preposition for term in terms)
        is_name = at + 1 < len(self.tokens) and self.tokens[at + 1][0].isupper()
        return is_first and is_name and self.action in _PLACING_VERBS

    def _dates_the_change(self, at: int, preposition: str) -> bool:
        is_date = lexicon.KINDS.get(self.stems[at], frozenset()) & {"month", "day"} or _YEAR.fullmatch(
            self.words[at]
        )
        return self.changes and preposition in ("in", "on") and bool(is_date)

    def _is_quantity(self, at: int) -> bool:
        return 0 <= at < len(self.words) and bool(QUANTITY.fullmatch(self.words[at]))

    def _is_verb(self, at: int) -> bool:
        return at < len(self.words) and self.stems[at] in lexicon.VERBS

    def _tells_apart(self, at: int, role: TermRole, preposition: str) -> bool:
        """Whether a number says which one, as in "service 12", and not how much."""
        if role is TermRole.SUBJECT or self.verb is None:
            return role is TermRole.SUBJECT or self.stems[at - 1] in lexicon.NUMBERED
        before, after = self.stems[at - 1], " ".join(self.words[at + 1 : at + 2])
        if (
            at - 1 == self.main
            or not self._has_content(at - 1)
            or self.words[at - 1] in PREPOSITIONS | {INSTEAD_OF}
        ):
            return False
        if stem(after) in lexicon.UNITS or (after.endswith("s") and after not in FUNCTION_WORDS):
            return False
        if before in lexicon.NUMBERED or before == "number":
            return True
        if before in lexicon.ATTRIBUTES:
            return role is TermRole.SCOPE and preposition not in ("in", "on")
        if before in lexicon.KINDS or not self.tokens[at - 1].islower():
            return role is TermRole.SCOPE  # else a version
        return not (
            self.statement.is_copular and self.verb > 0 and self._has_content(self.verb - 1) and not after
        )

    def _has_content(self, at: int) -> bool:
        word, each = self.words[at], self.stems[at]
        if word in FUNCTION_WORDS:
            return self.tokens[at] == "A" and at > 0  # as in "team A"
        if self.tokens[at] in ("US", "IT"):
            return True
        if self.verb is not None and self.main is not None and self.verb <= at < self.main:
            return False
        if each in lexicon.AFFIRMATIONS and self.verb is not None and at >= self.verb:
            return False
        return each not in lexicon.FILLERS or (word == "user" and at > 1)

    def _term(self, at: int, role: TermRole, preposition: str) -> ParsedTerm:
        token = self.tokens[at]
        is_name = bool(_CODE.search(token)) or (token[0].isupper() and (at > 0 or token.isupper()))
        kinds = self._kinds(at, role, preposition)
        if kinds and role is TermRole.SCOPE:
            role = TermRole.OBJECT
        each = self.words[at].lstrip("v") if QUANTITY.fullmatch(self.words[at]) else self.stems[at]
        return ParsedTerm(each, self.words[at], role, self.number, False, is_name, preposition, kinds)

    def _kinds(self, at: int, role: TermRole, preposition: str) -> frozenset[str]:
        if self._is_quantity(at):
            return frozenset() if self._tells_apart(at, role, preposition) else NUMBER
        if self.stems[at] in lexicon.UNITS and self._is_quantity(at - 1) and role is not TermRole.SUBJECT:
            return NUMBER
        kinds = lexicon.KINDS.get(self.stems[at], frozenset())
        if role is TermRole.SCOPE:
            is_last = at + 1 == len(self.words) or self.words[at + 1] in FUNCTION_WORDS | {INSTEAD_OF}
            is_setting = kinds & lexicon.SETTINGS and self.action != stem("write")
            if preposition not in ("in", "on") or is_setting or not is_last or self.action in lexicon.USES:
                return frozenset()
        return kinds if role is not TermRole.SUBJECT else frozenset()

    def _rearranged(self, terms: list[ParsedTerm]) -> list[ParsedTerm]:
        """Brings other word orders to that of "the subject has this value"."""
        subject = [term for term in terms if term.role is TermRole.SUBJECT]
        direct = [term for term in terms if term.role is TermRole.OBJECT and not term.preposition]
        if self.action in (stem("replace"), stem("swap")):
            passive = bool(subject) and not direct
            gone = subject if passive else direct
            return [
                _as_value(term, denied=term in gone) if term in subject + direct else term for term in terms
            ]
        if (self.changes or self.action == "set") and {"to", "from"} & set(self.words):
            return [
                replace(term, role=TermRole.SUBJECT, kinds=frozenset())
                if term in direct and not term.denied
                else term
                for term in terms
            ]
        if subject and self._is_quantity(0) and lexicon.AFFIRMATIONS.intersection(self.stems):
            return [_as_value(terms[0], denied=terms[0].denied), *terms[1:]]  # "two approvals are required"
        if self._names_value_first(subject, direct):
            return [
                _as_value(term, denied=term.denied)
                if term in subject
                else replace(term, role=TermRole.SUBJECT, kinds=frozenset())
                if term.role is TermRole.OBJECT and not term.denied
                else term
                for term in terms
            ]
        return terms

    def _names_value_first(self, subject: list[ParsedTerm], direct: list[ParsedTerm]) -> bool:
        """As in "Ana owns billing", "pnpm is our package manager" and "Node 20 is required"."""
        if self.verb is None or not 0 < len(subject) <= 2 or self.words[0] in lexicon.DETERMINERS:
            return False
        if self.action in lexicon.ROLES:
            return self.tokens[0][0].isupper() and len(subject) == 1 and self.main == self.verb
        if self.words[self.verb] not in lexicon.COPULAS:
            return False
        if self.action in lexicon.USES or stem("require") in self.stems:
            return subject[0].stem in lexicon.KINDS or subject[-1].word[0].isdigit()
        article = " ".join(self.words[self.verb + 1 : self.verb + 2])
        if any(term.stem in lexicon.ATTRIBUTES for term in direct):
            return article in ("our", "my", "the")
        is_unique = article in ("the", "our") and not any(
            term.stem in lexicon.ONE_OF_SEVERAL for term in direct
        )
        return is_unique and len(subject) == 1 and not subject[0].word.endswith("s")


def _as_value(term: ParsedTerm, *, denied: bool) -> ParsedTerm:
    kinds = NUMBER if QUANTITY.fullmatch(term.word) else lexicon.KINDS.get(term.stem)
    return replace(term, role=TermRole.OBJECT, denied=denied, is_name=True, kinds=kinds or frozenset())
