"""Whether a later step repeats a failed one, or corrects it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ...text.shell import Step
from .errors import Error
from .purposes import only_looks, purpose

_COSMETIC = re.compile(
    r"-[vqsx]+|--(?:verbose|quiet|silent|no-header|nocapture|no-cache|tb|colou?r|reporter)(?:=.*)?"
    r"|-(?:count|timeout)(?:=.*)?|\d+[sm]?"
)
_SELECTS = frozenset(("-run", "-k", "-t", "-m", "--grep", "--filter", "--testNamePattern", "-Dtest"))
_EVADES = re.compile(r"--?(?:skip|ignore|deselect|exclude|disable|no-verify|short|dry-run|passWith|Dskip|lf)")
_MISUSE = re.compile(
    r"command not found|(?:unknown|unrecognized|invalid|illegal|unexpected|no such) (?:\w+ )?"
    r"(?:option|flag|argument|command|subcommand|field|task)|missing script|no rule to make|not defined: -"
    r"|no module named|externally.managed|permission denied"
    r"|no upstream|build constraints|no task|is not a \w+ command",
    re.IGNORECASE,
)


def repeats(later: Step, earlier: Step) -> bool:
    """Tells whether `later` is the same command as `earlier`, on as much of the project or more."""
    if _name(later) != _name(earlier):
        return False
    if not purpose(earlier):
        return later.arguments == earlier.arguments
    (options, targets, selection), (old_options, old_targets, old_selection) = _parts(later), _parts(earlier)
    if options != old_options or selection not in ("", old_selection):
        return False
    if not targets:
        return True
    return all(any(_within(old, new) for new in targets) for old in old_targets or ["."])


def corrects(later: Step, earlier: Step, errors: Sequence[Error]) -> bool:
    """Tells whether `later` asks in another way for the job that `earlier` failed at."""
    if str(later) == str(earlier) or any(map(_EVADES.match, set(later.words) - set(earlier.words))):
        return False
    (options, targets, selection), (old_options, old_targets, old_selection) = _parts(later), _parts(earlier)
    if selection != old_selection or (purpose(earlier) and targets != old_targets):
        return False
    if _name(later) == _name(earlier) and targets == old_targets:
        launched_otherwise = later.words[0] != earlier.words[0] or set(later.variables) - set(
            earlier.variables
        )
        if launched_otherwise or options > old_options:
            return True
    if not is_misuse(errors):
        return False
    if later.name == earlier.name and _drops_accepted_options(old_options, options, errors):
        return False
    if purpose(earlier):
        return purpose(later) == purpose(earlier)
    renamed = any(re.search(r"command|script|task|rule to make", error.message) for error in errors)
    typed, mistyped = str(later)[:300], str(earlier)[:300]
    alike = typed.startswith(mistyped) or SequenceMatcher(None, typed, mistyped).ratio() >= 0.6
    return alike and (later.name == earlier.name or (renamed and not only_looks(later)))


def is_misuse(errors: Sequence[Error]) -> bool:
    """Tells whether the errors may be about how the command was typed."""
    return any(_MISUSE.search(error.line) for error in errors)


def _drops_accepted_options(before: set[str], after: set[str], errors: Sequence[Error]) -> bool:
    """Tells whether accepted options went with the refused one, which makes the command another job."""
    refused = {flag for error in errors for flag in re.findall(r"(?<!\w)--?\w[\w-]*", error.message)}
    old, new = ({option.partition("=")[0] for option in options} for options in (before, after))
    return bool(old & refused) and bool(old - refused - new) and not new - old


def _name(step: Step) -> tuple[str, ...]:
    return tuple(word for at, word in enumerate(step.name) if at != 1 or word != "run" or len(step.name) == 2)


def _parts(step: Step) -> tuple[set[str], list[str], str]:
    """Returns a step's options, what it runs on, and the pattern that selects tests."""
    options, targets, selection = set(), [], ""
    words = iter(step.arguments)
    for word in words:
        flag, _, value = word.partition("=")
        if flag in _SELECTS and purpose(step) == "test":
            selection = (value or next(words, "")).strip("'\"")
        elif word in ("-tags", "--features", "-o"):
            options.add(f"{word}={next(words, '')}")
        elif _COSMETIC.fullmatch(word):
            continue
        elif word.startswith("-"):
            options.add(word)
        else:
            targets.append(word)
    return {option for option in options if not option.startswith("-o=")}, targets, selection


def _within(inner: str, outer: str) -> bool:
    inner, outer = (path.removeprefix("./").removesuffix("...").rstrip("/.") for path in (inner, outer))
    return not outer or inner == outer or inner.startswith((f"{outer}/", f"{outer}::"))
