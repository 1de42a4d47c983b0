"""The files that a session changed, and which of them it was not seen to commit."""

import re
from collections.abc import Iterable, Sequence

from ...model.events import Outcome
from ...model.records import Record
from ...text.shell import steps_of
from ..fixes import is_edit

_MAY_SETTLE = re.compile(r"\b(?:git|jj|rm|mv|commit|push)\b")
_MAY_COMMIT = re.compile(r"\b(?:commit|jj)\b")
_COMMITS = re.compile(r"(?:git|hg|sl|svn|jj) commit|jj squash")
_ONLY_TRIES = re.compile(r"--dry-run|\bmktemp\b|/tmp\b.*\bgit init\b|\bgit init\b.*/tmp\b", re.DOTALL)
_MESSAGE = re.compile(r"\s-\w?m\b|<<")
_PUSHES = re.compile(r"\b(?:git|hg|sl) push\b")
_SAYS_LITTLE = re.compile(r"^(?:fixup|wip\b|\$|merge )|review (?:findings|feedback|comments|cleanups)", re.I)
_SUBJECT_SHOWN = re.compile(r"^\[[^\]\n]{1,260} [0-9a-f]{7,40}\] (.+)", re.MULTILINE)
_SUBJECT_GIVEN = re.compile(
    r"""(?:\s-\w?m[ \\\n]+|commit[^\n]* -F ?- )(?:"\$\(cat )?(?:<<[^\n]*\n|["'])((?:[^\n"']|\b'\b){8,})"""
)
# After any of these, nothing is known of the edits before it.
_UNDOES = re.compile(
    r"git (?:stash|reset|restore|clean|rebase|merge|cherry-pick|revert|am|pull)"
    r"|jj (?:describe|desc|new|abandon)"
)
_CLEAN = "nothing to commit, working tree clean"


def files_edited(records: Iterable[Record]) -> list[str]:
    """Returns the checkout's files that were edited, the latest first."""
    edits = [file for each in records if is_edit(each) for file in each.files]
    # A path that stayed absolute is outside the checkout: a plan or a scratch file.
    return [file for file in dict.fromkeys(reversed(edits)) if not file.startswith(("/", "~", "../"))]


def is_commit(record: Record) -> bool:
    if not record.command or record.outcome is Outcome.INTERRUPTED or not _MAY_COMMIT.search(record.command):
        return False
    if _ONLY_TRIES.search(_MESSAGE.split(record.command, maxsplit=1)[0]):
        return False
    commits = any(_COMMITS.fullmatch(" ".join(step.name)) for step in steps_of(record.command))
    # The commit may have been made, and only a push after it have failed.
    return commits and (
        record.outcome is Outcome.SUCCESS or bool(re.search(r"\d+ files? changed", record.text))
    )


def is_delivery(record: Record) -> bool:
    """Tells whether the record commits or pushes, which is how a piece of work ends."""
    return is_commit(record) or (
        record.outcome is Outcome.SUCCESS and bool(_PUSHES.search(record.command or ""))
    )


def last_commit_in(records: Sequence[Record]) -> str:
    """Returns the subject of the last commit that does more than answer a review, or nothing."""
    for record in filter(is_commit, reversed(records)):
        # A second message of one commit is its body.
        found = _SUBJECT_SHOWN.findall(record.text) or _SUBJECT_GIVEN.findall(record.command or "")[:1]
        if found and not _SAYS_LITTLE.search(found[-1]):
            return str(found[-1])
    return ""


def uncommitted_in(records: Sequence[Record]) -> list[str]:
    """Returns the files that were edited after the last commit, and not undone or removed since."""
    removed: set[str] = set()
    edits = []
    for record in reversed(records):
        if is_edit(record):
            edits.append(record)
        elif record.command and _MAY_SETTLE.search(record.command):
            if is_commit(record) or _shows_clean(record) or _undoes(record):
                break
            removed |= _removed_by(record.command)
    files = files_edited(reversed(edits))
    return [file for file in files if not any(f"/{file}".endswith(f"/{each}") for each in removed)]


def _shows_clean(record: Record) -> bool:
    is_silent_status = record.text.strip() in ("$ git status --short", "$ git status --porcelain")
    return is_silent_status or _CLEAN in record.text


def _undoes(record: Record) -> bool:
    for step in steps_of(record.command or "") if record.outcome is Outcome.SUCCESS else ():
        name = " ".join(step.name)
        if step.name[0] not in ("git", "docker", "echo") and {"commit", "push"} & set(step.core[1:3]):
            return True  # a tool of the project's own, which may well commit
        if (_UNDOES.fullmatch(name) and "list" not in step.words) or (
            name == "git checkout" and "." in step.words
        ):
            return True
    return False


def _removed_by(command: str) -> set[str]:
    removing = (("rm",), ("mv",), ("git", "mv"), ("git", "checkout"))
    words = (word for step in steps_of(command) if step.name in removing for word in step.arguments)
    return {word.strip("'\"").rpartition("/")[2] for word in words}
