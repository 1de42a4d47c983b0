"""Errors that come of half-written code, and teach nothing once it is whole."""

import re
from collections.abc import Sequence

from ...records import Record
from .errors import Error, Form
from .remedies import is_edit

RECENT_RECORDS = 80

_SLIP = re.compile(
    r"undefined|not defined|undeclared|redeclared|already declared|(?:declared|imported) (?:and|but) (?:not |un)used"
    r"|is unused|never (?:used|read)|arguments in call|return values|assignment mismatch|cannot use |unknown field"
    r"|no new variables|missing (?:return|import path|\d+ required)|syntax ?error|indentationerror|^expected "
    r"|does not implement|invalid operation|mismatched types|cannot find (?:name|symbol|value|function|type)"
    r"|not assignable to|does not exist on type|unexpected (?:token|keyword)|cannot import name|has no attribute",
    re.IGNORECASE,
)
_NAME = re.compile(r"\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*")


def is_slip(errors: Sequence[Error], output: str, before: Sequence[Record]) -> bool:
    """Whether the session's own unfinished edits caused these errors."""
    edits = [record for record in before[-RECENT_RECORDS:] if is_edit(record)]
    tests = [error.message for error in errors if error.form is Form.TEST]
    if tests and errors[0].form >= Form.ASSERTION:
        return all(any(_introduces(edit, test) for edit in edits) for test in tests)
    if not _SLIP.search(f"{errors[0].label} {errors[0].message}".strip()):
        return False
    names = set(_NAME.findall(errors[0].message))
    return any(
        any(file.rpartition("/")[2] in output for file in edit.files)
        or any(name in edit.text for name in names)
        for edit in edits
    )


def _introduces(edit: Record, test: str) -> bool:
    return any(test in line and not line.startswith((" ", "-")) for line in edit.text.splitlines()[1:])
