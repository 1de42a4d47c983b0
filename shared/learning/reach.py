"""Whether a statement holds beyond the project in which it was typed."""

import math
import re

from .limits import expiry_of
from .novelty.claims import claim_in
from .novelty.lexicon import KINDS, stem

SEVERAL = 3

_PROJECT = r"(?:repo|repository|project|code ?base)"
_PROJECTS = r"(?:repos|repositories|projects|code ?bases)"
_EVERYWHERE = re.compile(
    rf"""(?:^|\b(?:in|for|on|across|(?:appl(?:y|ies)|goes)\ (?:this\ |that\ )?(?:to|for))\ )
        (?:(?:every|any)\ (?:single\ |other\ |one\ of\ my\ |of\ my\ )?(?:{_PROJECT}|{_PROJECTS})
            |all\ (?:of\ )?(?:my\ |our\ )?(?:other\ |future\ )?{_PROJECTS}|my\ other\ {_PROJECTS})
        (?=\s*(?:$|[,.;:!)—-]
            |(?:(?:that\ )?(?:i|we|you)|always|never|do|don'?t|use|please|not|ever|from\ now|too)\b))
    |\b(?:no\ matter|regardless\ of|whatever|whichever)\ (?:the\ |which\ |what\ )?{_PROJECT}\b
        (?!\ (?!(?:i|we|you)\b)\w)
    |\bacross\ (?:my\ )?{_PROJECTS}(?!\ \w)|\bnot\ (?:just|only)\ (?:in\ |for\ )?this\ {_PROJECT}
    |(?:^|[,(]\ ?|\b(?:remember|appl(?:y|ies)|holds)\ (?:this\ |that\ |it\ )?)globally
        (?=\s*(?:$|\W(?:\s|$)|that|always|never))
    |\bglobal\ (?:rule|preference)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HERE = re.compile(
    rf"(?<!not just )(?<!not only )(?<!not just in )(?<!not only in )(?<!not just for )(?<!not only for )"
    rf"\b(?:here(?! on)|(?:this|the) (?:{_PROJECT}|monorepo|workspace|solution|app))\b",
    re.IGNORECASE,
)
_NOT_EVERYWHERE = re.compile(
    r"\b(?:not|n't apply|n't hold) (?:in|for|on|to|across) (?:every|all)\b", re.IGNORECASE
)
_DECLARES = re.compile(
    r"\b(?:always|never|from now on|going forward|remember|prefer|i hate|stop \w+ing)\b", re.IGNORECASE
)
_FORBIDS = re.compile(r"(?:^|[,.;:] )(?:please )?(?:don'?t|do not|no|avoid) \w", re.IGNORECASE)
_INSTRUCTS = re.compile(
    r"^(?:please )?(?:keep|be|answer|reply|respond|use) |\bbefore \w+ing\b", re.IGNORECASE
)
_POINTS_BACK = re.compile(
    r"(?:\W|(?:and|that|this|it|same|rule|is|s|do|remember|holds|goes|applies|too|please|btw|i|we|work|on)\b)*",
    re.IGNORECASE,
)
# How someone likes to be worked with, which no project decides.
_MANNER = re.compile(
    r"""\b(?:ask|asking|permission|approval|apologi\w+|answers?|repl(?:y|ies)|respon(?:d|ses)|explanations?|explain
    |summar\w+|concise|brief|terse|verbose|jargon|praise|flatter\w*|emojis?|em[ -]?dash\w*|call\ me|to\ me
    |co-?authored\S*|attribution|signature|commit\ messages?|my\ commits|force[ -]push\w*|amend\w*
    |(?:commit|push)\w*\ (?:\w+\ )?(?:until|unless|without|yourself|automatically)
    |comments)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN_WAY = re.compile(r"\bi (?:prefer|hate|always (?:use|want)|never (?:use|want))\b", re.IGNORECASE)
_PROCESS = re.compile(
    r"\b(?:commit|push|merg|rebas|squash|test|lint|plan|docstring|type hint|pull request|pr\b)", re.IGNORECASE
)
# A team, a path, an address, a number, a quotation or a name in the code belongs to one project.
_OF_A_PROJECT = re.compile(
    r"(?i:\b(?:we|our|us|team|api|endpoints?|server|customers?|users?)\b)"
    r"|[/\\@_`\"#=\d]|\w\.\w|[a-z][A-Z]"
    r"|(?<=[\w,] )(?!I\b|PRs?\b|AI\b|Co-|Claude|\w+(?:ish|ese|man|ch)\b)[A-Z]"
)
_TASTES = frozenset(
    ("spoken language", "spelling", "length", "tone", "branch", "merge strategy")
)  # kinds of alternatives
_HABIT_CHARS = 200


def says_everywhere(text: str) -> bool:
    """Tells whether the text says that it holds in all of the person's projects."""
    claim = claim_in(text)
    return bool(_EVERYWHERE.search(claim)) and not (_HERE.search(claim) or _NOT_EVERYWHERE.search(claim))


def says_only_here(text: str) -> bool:
    return bool(_HERE.search(text))


def declares_a_rule(text: str) -> bool:
    return bool(_DECLARES.search(claim_in(text)))


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(claim_in(text)))


def only_extends(sentence: str) -> bool:
    """Tells whether a sentence says no more than that something else holds everywhere."""
    return bool(_POINTS_BACK.fullmatch(_EVERYWHERE.sub("", sentence)))


def is_personal_habit(text: str) -> bool:
    """Tells whether it is a rule about how the person works, and names nothing of a project's own."""
    if len(text) > _HABIT_CHARS or _OF_A_PROJECT.search(text) or _HERE.search(text) or expiry_of(text, 0.0):
        return False
    kinds = {kind for word in re.findall(r"\w+", text.lower()) for kind in KINDS.get(stem(word), ())}
    is_theirs = _OWN_WAY.search(text) or (
        kinds <= _TASTES and (_MANNER.search(text) or _PROCESS.search(text))
    )
    return bool(is_theirs and (declares_a_rule(text) or forbids(text) or _INSTRUCTS.search(claim_in(text))))


def projects_needed(tellings: list[str], *, any_is_current: bool) -> float:
    """Returns in how many projects a habit must be told. Two teams may well share a way of working."""
    if not (any_is_current or any(map(declares_a_rule, tellings))):
        return SEVERAL if any(map(forbids, tellings)) else math.inf  # or it may be a routine request
    return 2 if any(_MANNER.search(each) or _OWN_WAY.search(each) for each in tellings) else SEVERAL
