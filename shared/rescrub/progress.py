"""What the store's `meta` says of its scrubbing: under which rules it was done, and how far a rescrub is."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ...config.home import Home
from ..model import identity
from ..protocol.upkeep import RescrubState
from ..scrub import RULES_VERSION
from ..store.backups.automatic import any_backup
from ..store.backups.files import count_records
from ..store.database import Database, get_meta, set_meta, transaction
from ..store.queues import PURGE_KEY
from ..store.rescrub import was_ever_used
from ..store.schedule import RESCRUB_KEY

_RULES_KEY = "scrubbed_under"  # JSON: the rules that all text has passed, or will have once a rescrub is over
_PROGRESS_KEY = "rescrub"  # JSON: the running rescrub, or the last


@dataclass(frozen=True)
class Rules:
    """What the scrubber takes out: a version of the built-in rules, and the user's own patterns."""

    version: int
    patterns: frozenset[str]  # as digests, since a pattern may spell out a secret

    @classmethod
    def current(cls, patterns: Sequence[str]) -> Self:
        return cls(RULES_VERSION, frozenset(identity.digest(pattern).hex() for pattern in patterns))

    @classmethod
    def of(cls, db: Database) -> Self:
        """Returns the rules that the store names, or version 0 if it is older than versions of rules."""
        version, patterns = json.loads(get_meta(db, _RULES_KEY) or "[0, []]")
        return cls(version, frozenset(patterns))

    def include(self, other: "Rules") -> bool:
        return self.version >= other.version and self.patterns >= other.patterns

    def save(self, db: Database) -> None:
        set_meta(db, _RULES_KEY, json.dumps([self.version, sorted(self.patterns)]))


@dataclass(kw_only=True)
class Progress:
    """How far a rescrub has come, and what it has found."""

    step: int = 0
    after: int = 0  # the last row that the step has been through
    checked: int = 0  # records
    total: int = 0
    secrets: int = 0
    records: int = 0  # those that held any
    finished_at: float | None = None
    out_of_reach: list[str] = field(default_factory=list)  # backups that could not be changed

    @classmethod
    def of(cls, db: Database) -> Self | None:
        return cls(**json.loads(saved)) if (saved := get_meta(db, _PROGRESS_KEY)) else None

    def save(self, db: Database) -> None:
        set_meta(db, _PROGRESS_KEY, json.dumps(asdict(self)))


def is_running(db: Database) -> bool:
    return get_meta(db, RESCRUB_KEY) is not None


def needs_rescrub(db: Database, rules: Rules) -> bool:
    """Tells whether the store may hold text that these rules would take out."""
    return is_running(db) or (not Rules.of(db).include(rules) and was_ever_used(db))


def follow_rules(db: Database, rules: Rules, *, regardless: bool = False) -> None:
    """Notes the rules that new text passes, and begins a rescrub if the old text has not passed them.

    A pattern that was taken out is forgotten too, so that putting it back begins one.
    """
    if Rules.of(db) == rules and not regardless:
        return
    with transaction(db):
        if regardless or (not Rules.of(db).include(rules) and was_ever_used(db)):
            begin(db)
        rules.save(db)


def begin(db: Database) -> None:
    """Starts a rescrub from the first row. What an unfinished rescrub has found so far still counts."""
    so_far = (is_running(db) and Progress.of(db)) or Progress()
    Progress(total=count_records(db), secrets=so_far.secrets, records=so_far.records).save(db)
    set_meta(db, RESCRUB_KEY, str(time.time()))


def has_stale_backup(home: Home, rules: Rules) -> bool:
    """Tells whether an automatic backup needs a rescrub, as the store that a restore replaced may."""
    return any_backup(home, lambda backup: needs_rescrub(backup, rules))


def rescrub_report(db: Database, rules: Rules | None = None) -> dict[str, Any] | None:
    """Describes the running or the last rescrub or, given the `rules`, one that is about to begin."""
    progress = Progress.of(db)
    if rules and not is_running(db) and needs_rescrub(db, rules):
        state, progress = RescrubState.WAITING, Progress()
    elif not progress:
        return None
    elif is_running(db):
        state = RescrubState.SCRUBBING
    elif get_meta(db, PURGE_KEY) == str(progress.finished_at):
        state = RescrubState.ERASING
    else:
        state = RescrubState.DONE
    shown = ("checked", "total", "secrets", "records", "finished_at", "out_of_reach")
    return {"state": state} | {name: getattr(progress, name) for name in shown}
