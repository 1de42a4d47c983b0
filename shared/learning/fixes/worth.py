"""How much a fix is worth, and how far it reaches: to other names, other places and other projects."""

import re
from collections.abc import Sequence

from ...model.records import Record
from ...model.signatures import ANYWHERE, PLACE
from ...text.shell import Step
from .comparison import operands
from .cues import ABSENT
from .diffs import base_name, is_edit
from .errors import Error, ErrorForm
from .purposes import purpose
from .remedies import Remedy
from .symptoms import FILE_NAME, ITSELF, REFUSED, is_the_tools, kind_of, kinds_of, near_misses

RECENT_RECORDS = 200
SET_UP, CONVENTION, CODE, OWN_CODE = 0.9, 0.7, 0.5, 0.3  # the worth of a fix, by what it is about

_UNUSED = re.compile(r"unused|(?:not|never) (?:used|read)|ineffectual", re.IGNORECASE)
_TYPO = re.compile(
    r"(?<!of )undefined(?! ref|')|not (?:defined$|declared|a type)|undeclared|redeclared|already declared"
    r"|arguments? (?:in call|w\w+ supplied)|return values|assignment mismatch|no new variables|unknown field"
    r"|missing (?:return|import|field|\d+ required)|syntax ?error|indentationerror|^expected "
    r"|unexpected token|could not import|cannot (?:use|find (?:name|symbol|value|function|type))",
    re.IGNORECASE,
)
# Such an error has as many causes as there are places where it can be raised.
_OF_THE_DATA = re.compile(r"(?i)\b(?:none|null|nil|of undefined|keyerror|index|zero|time[d ]*out)|overflow")
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Tests?\.\w+$|\.snap$")
_OF_THE_PROJECT = re.compile(  # a task, an environment, a relative path, a setting, or its dependencies
    r"^(?:make|just|rake|task|gradlew?|mvnw?|cd|source|\.|rails|alembic)\b|\b(?:run|exec|compose|npx|venv)\b"
    r"|(?:^|[ =])(?:\.\.?/|\w[\w.-]*/|[\w-]+\.(?:py|[jt]s|sh|rb|json|ya?ml|toml|txt|env|lock)\b)"
    r"|\b(?!PATH|LANG|LC_|JAVA_HOME)[A-Z_]+=|install(?: -\S+)*$"
    r"|--(?:force|ignore|allow|unsafe|insecure|break)"  # whether that is safe depends on the project
)


def worth_of(error: Error, remedies: Sequence[Remedy], before: Sequence[Record], output: str) -> float:
    """Returns how far a fix tells what an agent cannot know. For its own typo or unfinished work, 0."""
    files = [file for remedy in remedies for file in remedy.files]
    if any(each.is_set_up for each in remedies):
        return SET_UP
    edits = [record for record in before[-RECENT_RECORDS:] if is_edit(record)]
    if error.form is ErrorForm.ASSERTION:
        replaces = any(line[0] == "-" for each in remedies if each.hunk for line in each.hunk.lines)
        return 0 if edits or (replaces and all(map(_TEST_FILE.search, files))) else CODE
    edited = {file for edit in edits for file in edit.files}
    is_own = any(file in files or base_name(file) in (error.file or output) for file in edited)
    is_own = is_own or any(name in edit.text for edit in edits for name in error.wording.names.values())
    is_typo = not error.rule and _TYPO.search(f"{error.label} {error.message}".strip())
    if is_own and (is_typo or _UNUSED.search(error.message) or is_the_tools(error)):
        return 0
    return CONVENTION if error.rule else OWN_CODE if is_own else CODE


def reach_of(error: Error, step: Step, remedies: Sequence[Remedy], output: str) -> list[str]:
    """Returns what a fix is found by: its error, the kinds of error that it suits, and where it holds."""
    found = [*error.signatures(), *(kinds_of(error) if error.rule else _kind(error, remedies))]
    files = [base_name(file) for each in remedies for file in each.files]
    if step.words[0] in error.message and "/" in step.words[0] and not files:  # the script would not start
        found += [] if ABSENT.search(error.message) else [kind_of(error, ""), PLACE + ITSELF]
    elif error.form is ErrorForm.POSITION:
        found.append(PLACE + " ".join(step.name))
    elif is_the_tools(error) and REFUSED.search(error.message) and "not found:" not in error.message:
        found.append(PLACE + step.name[0])
    elif error.form is ErrorForm.EXCEPTION and _OF_THE_DATA.search(f"{error.label} {error.message}"):
        found += [PLACE + file for file in files if file in FILE_NAME.findall(output)]
    return [*found, ANYWHERE] if _holds_anywhere(error, step, remedies) else found


def _kind(error: Error, remedies: Sequence[Remedy]) -> list[str]:
    """Returns the error's kind, if the remedy left a name as it was, and so would do for another name.

    A name that it brought in or replaced is part of the cause, and stays in the signature.
    """
    names = error.wording.names
    if not (names and kinds_of(error)):
        return [] if names or _OF_THE_DATA.search(error.message) else near_misses(error)
    said, hunk = f"{error.label} {error.message}", remedies[0].hunk
    is_particular = error.form is ErrorForm.EXCEPTION if _OF_THE_DATA.search(said) else ABSENT.search(said)
    for step, failed in ((each.step, each.instead_of) for each in remedies if each.step and each.instead_of):
        is_surplus = set(names.values()) <= set(operands(failed)[1:]) and REFUSED.search(error.message)
        if is_surplus and len(operands(step)) < len(operands(failed)):
            return [kind_of(error, "")]
        before, after = (set(re.split(r"[\s='\"]", str(each))) for each in (failed, step))
        moved = [word for word, name in names.items() if name in before ^ after]
        is_about_them = len(moved) == 1 or (not moved and after.issuperset(names.values()))
        return [kind_of(error, "".join(moved))] if is_about_them and not is_particular else []
    if not hunk or is_particular:
        return []
    before, after = hunk.words
    last = {word: re.findall(r"\w+", name)[-1] for word, name in names.items()}
    stay = [word for word in names if last[word] in before and (last[word] in after or after < before)]
    moved = [word for word in names if word not in stay and last[word] in before | after]
    if len(moved) == len(names) == 1 and (last[moved[0]] not in before or _UNUSED.search(said)):
        moved = []  # what it did with this name, it would do with any other
    return [kind_of(error, "".join(moved))] if len(moved) <= 1 else []


def _holds_anywhere(error: Error, step: Step, remedies: Sequence[Remedy]) -> bool:
    """Tells whether a tool complained, and was satisfied by commands that name nothing of the project."""
    if not is_the_tools(error) or any(each.hunk for each in remedies) or re.search(r"\.\w+:\d+:", error.line):
        return False
    is_refused = bool(REFUSED.search(error.message))
    if (purpose(step) == "test" and not is_refused) or re.search(r"script|task|target", error.message):
        return False
    known = str(step).split() if any(each.instead_of for each in remedies) else []
    news = [" ".join(word for word in str(each.step).split() if word not in known) for each in remedies]
    if "not found:" not in error.message:
        news.append(" ".join((step.words[step.program_at], *step.name[1:])))
    return not any(map(_OF_THE_PROJECT.search, news))
