"""What a statement is about, what it says of that, and where that holds."""

from dataclasses import dataclass, field
from enum import Enum, auto

from . import lexicon

NUMBER = frozenset(("number",))


class TermRole(Enum):
    SUBJECT = auto()
    VERB = auto()
    OBJECT = auto()
    SCOPE = auto()  # where, when or for what it holds
    ASIDE = auto()  # a reason or a remark


@dataclass(frozen=True)
class ParsedTerm:
    stem: str
    word: str
    role: TermRole
    clause: int
    denied: bool = False
    is_name: bool = False
    preposition: str = ""
    kinds: frozenset[str] = frozenset()  # for a value: what it is one of


@dataclass
class ParsedStatement:
    terms: list[ParsedTerm] = field(default_factory=list)
    announces_change: bool = False
    is_event: bool = False  # it tells what happened, not what holds
    is_copular: bool = False
    is_passive: bool = False
    is_personal: bool = False
    adds: bool = False  # "also", "too"

    def stems(self, *roles: TermRole) -> set[str]:
        return {term.stem for term in self.terms if not roles or term.role in roles}

    @property
    def claim(self) -> list[ParsedTerm]:
        return [term for term in self.terms if term.role is not TermRole.ASIDE]


def having(terms: list[ParsedTerm], *roles: TermRole) -> list[ParsedTerm]:
    return [term for term in terms if term.role in roles]


def kinds_of(terms: list[ParsedTerm]) -> set[str]:
    return {kind for term in terms for kind in term.kinds}


def polarities(statement: ParsedStatement) -> dict[str, set[bool]]:
    found: dict[str, set[bool]] = {}
    for term in statement.claim:
        found.setdefault(term.stem, set()).add(term.denied)
    return found


def is_denial(statement: ParsedStatement) -> bool:
    return all(term.denied for term in statement.claim if term.role is not TermRole.SCOPE)


def predicate_of(statement: ParsedStatement) -> str | None:
    """The name of its verb, if that takes one value at a time."""
    for term in statement.claim:
        if term.stem == "mov" and not kinds_of(statement.claim):
            return "live"
        if term.stem in lexicon.ONE_VALUED and (term.role is TermRole.VERB or term.word in ("job", "name")):
            return lexicon.ONE_VALUED[term.stem]
    return None
