"""Whether a later step repeats a failed one, or corrects it."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from ...text.shell import Step
from .cues import ABSENT
from .errors import Error, ErrorForm
from .purposes import changes_something, only_looks, purpose
from .symptoms import REFUSED, is_the_tools, named_words

MAX_SETTINGS = 3  # with more new options and variables than these, a command is not the same one mended

_COSMETIC = re.compile(
    r"-[vqsx]+|--(?:verbose|quiet|silent|no-header|nocapture|no-cache|tb|colou?r|reporter)(?:=.*)?"
    r"|-(?:count|timeout)(?:=.*)?|-j\d*|--fix|\d+[sm]?"
)
_SELECTS = frozenset(("-run", "-k", "-t", "-m", "--grep", "--filter", "--testNamePattern", "-Dtest"))
_EVADES = re.compile(
    r"--?(?:skip|ignore(?:=|$|-glob)|deselect|exclude|disable|no-verify|short|dry-run|passWith|Dskip|lf|help)"
)


def repeats(later: Step, earlier: Step, failing: str) -> bool:
    """Tells whether `later` is the same command as `earlier`, on as much or on what `failing` names."""
    if _name(later) != _name(earlier) or _evades(later, earlier):
        return False
    if not purpose(earlier):
        return later.arguments == earlier.arguments
    (options, targets, selection), (old_options, old_targets, old_selection) = _parts(later), _parts(earlier)
    if not options >= old_options or not (selection in ("", old_selection) or selection in failing):
        return False
    return _covers(targets, old_targets) or any(_trimmed(each) in failing for each in targets if each != ".")


def corrects(later: Step, earlier: Step, error: Error) -> bool:
    """Tells whether `later` asks in another way for the job that `earlier` failed at."""
    named = named_words(earlier, error) if REFUSED.search(error.message) else set()
    old, new = (_telling_words(step, named) for step in (earlier, later))
    if old == new or _evades(later, earlier) or (only_looks(later) and not only_looks(earlier)):
        return False
    jobs, programs = (purpose(earlier), purpose(later)), (earlier.name[0], later.name[0])
    refused, is_on_the_same = named.difference(new), later.core[1:] == earlier.core[1:] != ()
    if refused.intersection((earlier.words[0], *earlier.name)):  # another name for the same job
        is_bare = not operands(later) and (len(later.name) > 1 or not later.arguments)
        is_alike = is_bare or not set(operands(later)).isdisjoint(earlier.words) or programs[0] != programs[1]
        return jobs[0] == jobs[1] if all(jobs) else is_on_the_same or (is_alike and _alike(*programs))
    is_versioned = programs[0].rstrip("0123456789.") == programs[1].rstrip("0123456789.")
    if not (is_versioned or jobs == ("build", "build") or later.launcher == f"{earlier.words[0]} -m"):
        runs_its_file = (
            "/" in "".join(earlier.core[1:2]) and earlier.core[1:] == later.core[-len(earlier.core[1:]) :]
        )
        is_a_runner = not any(jobs) and programs[1] != "git" and not changes_something(later)
        return (is_on_the_same and later.launcher != earlier.launcher) or (runs_its_file and is_a_runner)
    if refused:  # if accepted options went with it, and none came, this is another job
        lost = {word for word in set(old) - set(new) - refused if word.startswith("-")}
        return _name(later) == _name(earlier) and not (lost and set(new) <= set(old))
    return _is_set_otherwise(later, earlier, error)


def _is_set_otherwise(later: Step, earlier: Step, error: Error) -> bool:
    """Tells whether `later` works on the same things, with other options or another launcher."""
    old, new = _telling_words(earlier), _telling_words(later)
    (_, targets, selection), (_, old_targets, old_selection) = _parts(later), _parts(earlier)
    added = set(new) - set(old)
    is_refused = (
        REFUSED.search(error.message) and "not found:" not in error.message
    )  # or it is another step's
    is_complaint = is_the_tools(error) and error.form is not ErrorForm.POSITION and later.name == earlier.name
    if set(new) < set(old):
        return targets == old_targets and bool(
            is_refused or (is_complaint and not ABSENT.search(error.message))
        )
    if later.name[:1] == earlier.name != later.name:  # a subcommand is another job
        return False
    if is_complaint and added.intersection(error.block.split()):  # it does as the tool advised
        return True
    settings = sum(bool(re.match(r"-|\w+=|\$\(", word)) for word in added)
    is_started_otherwise = later.words[: later.program_at + 1] != earlier.words[: earlier.program_at + 1]
    if added and not (is_started_otherwise or settings or purpose(earlier) == "build" or is_refused):
        return False  # only what it works on has changed
    texts = {word for word in old_targets if " " in word and not is_started_otherwise}
    is_kept = _last_names([*earlier.name[1:], *old_targets]) <= _last_names(new) and texts <= set(new)
    is_a_check = purpose(earlier) in ("test", "lint") and later.name == earlier.name
    is_narrower = is_a_check and not _covers(targets, old_targets)
    return is_kept and selection == old_selection and not is_narrower and settings <= MAX_SETTINGS


def difference(later: Step, earlier: Step, error: Error) -> str:
    """Returns, in a few words, what `later` adds and drops. Of a list, only the refused item matters."""
    old, new = _telling_words(earlier), _telling_words(later)
    added, dropped = [word for word in new if word not in old], [word for word in old if word not in new]
    if listed := [
        item
        for word in dropped
        if "," in word
        for item in word.split(",")
        if item in error.wording.names.values()
    ]:
        return f"without `{listed[0]}`"
    if 0 < len(operands(later)) < len(operands(earlier)) and not any(w[0] == "-" for w in added + dropped):
        return "with fewer arguments"
    changes = {"with": " ".join(added), "without": " ".join(dropped)}
    return ", ".join(f"{how} `{words}`" for how, words in changes.items() if 0 < len(words) <= 40)


def operands(step: Step) -> list[str]:
    return _parts(step)[1]


def _telling_words(step: Step, named: Collection[str] = ()) -> list[str]:
    return [word for word in (*step.prefixes, *step.words) if word in named or not _COSMETIC.fullmatch(word)]


def _last_names(words: list[str]) -> set[str]:
    """Returns the last name in each word, by which `a/b.py` and `a.b` agree. Texts are left out."""
    stems = (
        re.sub(r"\.(?:py|[jt]s|rb|java)$|(/\w+)\.\w+$", r"\1", word) for word in words if " " not in word
    )
    return {name for stem in stems for name in re.findall(r"\w+", stem)[-1:]}


def _evades(later: Step, earlier: Step) -> bool:
    return any(map(_EVADES.match, set(later.words) - set(earlier.words)))


def _alike(a: str, b: str) -> bool:
    return SequenceMatcher(None, a[:80], b[:80]).ratio() >= 0.6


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
        elif word in ("-tags", "--features", "-o", "-p") and purpose(step):
            options.add(f"{word}={next(words, '')}")
        elif _COSMETIC.fullmatch(word):
            continue
        elif word.startswith("-"):
            options.add(word)
        else:
            targets.append(word)
    return {option for option in options if not option.startswith("-o=")}, targets, selection


def _covers(targets: list[str], earlier: list[str]) -> bool:
    wide = tuple(f"{_trimmed(each)}/".lstrip("/") for each in targets or ["."])
    paths = [f"{_trimmed(each)}/".replace("::", "/") for each in earlier or ["."] if each not in targets]
    return all(path.startswith(wide) for path in paths)


def _trimmed(path: str) -> str:
    return path.removeprefix("./").removesuffix("...").rstrip("/.")
