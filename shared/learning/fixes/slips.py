"""Failures that teach nothing once the work is whole."""

import re
from collections.abc import Sequence

from ...model.records import Record
from .diffs import base_name, is_edit
from .errors import Error, ErrorForm
from .remedies import Remedy

RECENT_RECORDS = 200

_SLIP = re.compile(
    r"(?<!of )undefined(?! reference)|not defined|undeclared|redeclared|already declared|is not a type"
    r"|(?:declared|imported) (?:and|but) (?:not |un)used|is unused|never (?:used|read)|arguments in call"
    r"|return values|assignment mismatch|cannot use |unknown field|no new variables|ineffectual assignment"
    r"|missing (?:return|import path|\d+ required)|syntax ?error|indentationerror|^expected |could not import"
    r"|does not implement|invalid operation|mismatched types|cannot find (?:name|symbol|value|function|type)"
    r"|not assignable to|does not exist on type|unexpected (?:token|keyword)",
    re.IGNORECASE,
)
# A conflict is settled differently each time, and a wrong folder is no fault of the project.
_ONE_OFF = re.compile(r"could not apply|merge conflict|merge failed|\bcd:", re.IGNORECASE)
_NAME = re.compile(r"\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*")
_DROPPED_CHECK = re.compile(r"-\s*(?:self\.|await )?(?:assert|expect|require\.|verify|t\.(?:Error|Fatal))")
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Tests?\.\w+$|\.snap$")


def is_one_off(error: Error) -> bool:
    return bool(_ONE_OFF.search(error.line))


def moves_the_goalposts(errors: Sequence[Error], remedies: Sequence[Remedy]) -> bool:
    """Tells whether a failing test was only told to expect something else, which explains nothing."""
    files = [file for remedy in remedies for file in remedy.files]
    lines = (line for remedy in remedies for line in remedy.record.text.splitlines())
    return (
        errors[0].form in (ErrorForm.ASSERTION, ErrorForm.TEST)
        and all(map(_TEST_FILE.search, files))
        and any(map(_DROPPED_CHECK.match, lines))
    )


def is_slip(
    errors: Sequence[Error], output: str, before: Sequence[Record], remedies: Sequence[Remedy]
) -> bool:
    """Tells whether the session's own unfinished edits caused these errors, and more edits ended them."""
    edits = [record for record in before[-RECENT_RECORDS:] if is_edit(record)]
    files = [file for remedy in remedies for file in remedy.files]
    if not edits or not files:
        return False
    if errors[0].form in (ErrorForm.ASSERTION, ErrorForm.TEST):
        tests = [error.message for error in errors if error.form is ErrorForm.TEST]
        is_new = bool(tests) and all(any(_introduces(edit, test) for edit in edits) for test in tests)
        return is_new or all(map(_TEST_FILE.search, files))  # or the tests caught up with the code
    if not _SLIP.search(f"{errors[0].label} {errors[0].message}".strip()):
        return False
    names = set(_NAME.findall(errors[0].message))
    return any(
        any(base_name(file) in output for file in edit.files) or any(name in edit.text for name in names)
        for edit in edits
    )


def _introduces(edit: Record, test: str) -> bool:
    return any(test in line and not line.startswith((" ", "-")) for line in edit.text.splitlines()[1:])
