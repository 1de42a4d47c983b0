"""What a statement is about, what it says of that, and where that holds."""

from dataclasses import dataclass, field
from enum import Enum, auto

NUMBER = frozenset(("number",))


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
    is_passive: bool = False
    is_personal: bool = False
    adds: bool = False  # "also", "too"

    def stems(self, *roles: Role) -> set[str]:
        return {term.stem for term in self.terms if not roles or term.role in roles}

    @property
    def claim(self) -> list[Term]:
        return [term for term in self.terms if term.role is not Role.ASIDE]
