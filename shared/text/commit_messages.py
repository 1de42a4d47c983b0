"""Reading a commit's message: what is boilerplate, how far it says why, and what it reverts."""

import re
from dataclasses import dataclass

from ..model import limits
from .compress import TITLE_CHARS
from .excerpt import one_line

_BOILERPLATE = re.compile(
    r"""^[ \t]*(?:
        (?:[a-z]+-)+by:\ .*                                  # Signed-off-by, Co-authored-by
      | (?:cc|reviewers|subscribers|differential\ revision|git-svn-id):\ .*
      | (?:[a-z]+-)+(?:id|on|url|revid|position|checkpoint|session):\ \S+   # Change-Id, Reviewed-on
      | \(cherry\ picked\ from\ commit\ \w+\)
      | \W{0,4}(?:generated|made)\ with\ \[?[\w ]{1,30}\]?\ ?\(https?://\S+\)
      | -{3,}
    )[ \t]*$\n?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")
_PREFIX = r"(?:\w+(?:\([^)\n]*\))?!?:[ ]*)?"  # as in "chore(deps): "
_ROUTINE = re.compile(
    _PREFIX
    + r"""(?:merge\ (?:branch|pull\ request|remote-tracking|tag|commit)\b
      | (?:fixup|squash|amend)!
      | (?:bump|update|upgrade)\b.{0,80}\bv?\d+\.\d+
      | (?:bump|update|upgrade)(?:\ the)?\ (?:version|dependencies|deps|lock\ ?file|changelog)\W*$
      | (?:prepare\ |release\ |version\ |for\ )*v?\d+\.\d+\S*(?:\ release)?$
      | .{0,20}\b(?:typos?|spelling|whitespace)\b
      | \W*(?:[a-z]+\W*)?$                                   # one word, such as "wip"
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# Words that give a cause, an aim, a constraint or a choice.
_EXPLAINS = re.compile(
    r"""\b(?:because|since|so\ that|so\ (?:we|it|the|a|they|there)|otherwise|therefore|hence|due\ to|reason
      | why|in\ order\ to|avoid|prevent|caus(?:e|ing)|led\ to|leads?\ to|broke|would|turn(?:s|ed)\ out
      | must|never|always|cannot|can't|do\ not|don't|ha(?:s|ve)\ to|needs?\b|requir|invariant|guarantee
      | rel(?:y|ies)\ on|only|instead|rather\ than|decid|decision|chose|deliberate|intentional|on\ purpose
      | trade-?off|workaround|previously|no\ longer|but\b|however|without)""",
    re.VERBOSE,
)
_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_WORD = re.compile(r"[a-z']{2,}|[^\W\d_a-z]{1,3}")  # a script without spaces has a word every few signs
_REVERTS = re.compile(r"\bThis reverts commit\s+([0-9a-f]{7,64})\b", re.IGNORECASE)
_REVERT_SUBJECT = re.compile(
    r"(?P<verb>revert|reapply)(?:\([^)]*\))?"
    r"""(?::? +["“'](?P<quoted>.+)["”']|: +(?P<plain>.+?))(?: \(#\d+\))?""",
    re.IGNORECASE,
)
_READ_CHARS = 2_000
_BARE, _PROSE, _EXPLAINED = 0.1, 0.35, 0.55  # what a subject, a body's prose and its cues add to a reason
_FULL_PROSE_WORDS = 30


@dataclass(frozen=True)
class Revert:
    """What a commit says that it takes back."""

    hashes: list[str]  # each of which may be abbreviated
    subject: str | None


def without_boilerplate(message: str) -> str:
    """Returns the subject, a blank line and the body, without sign-offs and the trailers that tools add."""
    if len(message := message.strip()) >= limits.TEXT_CHARS:  # between words, so that no secret is halved
        message = message[: limits.TEXT_CHARS - 1].rsplit(maxsplit=1)[0]
    lines = (line.rstrip() for line in message.removeprefix("\ufeff").splitlines())
    subject, _, body = "\n".join(lines).strip().partition("\n")
    body = body and _BLANK_LINES.sub("\n\n", _BOILERPLATE.sub("", body)).strip("\n").rstrip()
    return f"{subject.strip()}\n\n{body}".strip()


def subject_of(message: str) -> str:
    return one_line(message.partition("\n")[0], TITLE_CHARS)


def reason_in(message: str) -> float:
    """Returns from 0 to 1 how far a message says why. It is 0 for routine, and 0.1 for a bare subject.

    Prose counts in any language. A list says what was done, so only the words that explain count in it.
    """
    subject, _, body = message[:_READ_CHARS].lower().partition("\n\n")
    is_routine = _ROUTINE.match(subject)
    body = _REVERTS.sub("", body) if "reverts" in body else body
    cues = len(set(_EXPLAINS.findall(" ".join((body if is_routine else f"{subject} {body}").split()))))
    prose = min(1.0, len(_WORD.findall(_prose_of(body))) / _FULL_PROSE_WORDS)
    if is_routine and not cues and prose < 1:
        return 0.0
    return round(_BARE + _PROSE * prose + _EXPLAINED * (1 - 0.55**cues) * (0.6 + 0.4 * prose), 2)


def revert_in(message: str) -> Revert | None:
    """Returns what the commit takes back, if it is a revert. Git calls that of a revert "Reapply"."""
    if "evert" not in message and not message.startswith("Reapply"):
        return None
    subject = None
    if named := _REVERT_SUBJECT.fullmatch(message.partition("\n")[0][:_READ_CHARS]):
        subject = named["quoted"] or named["plain"]
        subject = f'Revert "{subject}"' if named["verb"].lower() == "reapply" else subject
    hashes = [each.lower() for each in _REVERTS.findall(message)]
    return Revert(hashes, subject) if hashes or subject else None


def _prose_of(body: str) -> str:
    """Returns the lines that are neither items of a list nor indented, as code and an item's rest are."""
    return " ".join(line for line in body.splitlines() if not (_ITEM.match(line) or line[:1].isspace()))
