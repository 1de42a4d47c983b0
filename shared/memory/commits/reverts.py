"""Which commits are reverted. A revert that was itself reverted takes nothing back."""

from collections import defaultdict

from ...store.commit_links import (
    LinkedCommit,
    clear_reverts,
    commits_titled,
    records_with_prefix,
    reverts_in,
    set_reverted_by,
)
from ...store.database import Database
from ...text.commit_messages import revert_in, subject_of


def resolve_reverts(db: Database, project: int) -> None:
    """Works out anew, for the whole project, which commit is reverted by which."""
    clear_reverts(db, project)
    reverts = reverts_in(db, project)
    targets = _targets(db, project, reverts)
    reverted_by: dict[str, str] = {}
    for revert in reverts:  # newest first, so that it is known by then whether this one stands
        if not (revert.reverted_by or revert.id in reverted_by):
            for target in targets[revert.id]:
                reverted_by.setdefault(target, revert.id)
    set_reverted_by(db, reverted_by)


def _targets(db: Database, project: int, reverts: list[LinkedCommit]) -> dict[str, list[str]]:
    """Finds what each takes back: by its hash or, since a rebase changes that, by the subject it quotes."""
    targets: defaultdict[str, list[str]] = defaultdict(list)
    by_subject: defaultdict[str, list[LinkedCommit]] = defaultdict(list)
    for revert in reverts:
        if not (named := revert_in(revert.text)):
            continue
        for prefix in named.hashes:
            if len(found := records_with_prefix(db, project, prefix)) == 1:
                targets[revert.id] += found
        if named.subject and not targets[revert.id]:
            by_subject[subject_of(named.subject)].append(revert)
    for commit in commits_titled(db, project, by_subject) if by_subject else ():
        for revert in by_subject[commit.title]:
            if not targets[revert.id] and (commit.time, commit.seq) < (revert.time, revert.seq):
                targets[revert.id].append(commit.id)
    return targets
