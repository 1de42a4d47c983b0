"""The parts that the readers of all stores have in common."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ....shared.model import identity, limits
from ....shared.model.errors import WRONG_SHAPE, InvalidInput
from ....shared.protocol.entries import Entry, RecordEntry
from ....shared.protocol.fields import fault_in
from ....shared.scrub import Scrubber
from ....shared.text.times import parse_time
from ...reading.jsonl import OnDamage
from ...reading.unpacking import Refused


@dataclass
class Reading:
    """One store being read: what its reader is given, and what that has left out so far."""

    path: Path
    project: str | None  # the one that the user named for all of it
    scrubber: Scrubber
    on_damage: OnDamage
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # by what it is, and why
    notes: list[str] = field(default_factory=list)
    whole: bool = True  # False once the file proves to be cut short
    one_copy: bool = False  # set by a reader whose records keep their ids in any project
    _scrubbed_reasons: dict[str, str] = field(default_factory=dict)
    _damaged_items: int = 0

    def leave_out(self, what: str, reason: str, count: int = 1) -> None:
        if count:
            if reason not in self._scrubbed_reasons:
                self._scrubbed_reasons[reason] = self.scrubber.text(reason)
            self.left_out[what, self._scrubbed_reasons[reason]] += count

    @contextmanager
    def item(self, what: str) -> Iterator[None]:
        """Wraps the reading of one entry, so that a damaged one is counted and costs only itself."""
        try:
            yield
        except ValidationError as error:
            self._leave_out_damaged(what, fault_in(error))
        except InvalidInput as error:
            self.leave_out(what, str(error))
        except (*WRONG_SHAPE, RecursionError):
            self._leave_out_damaged(what, "it has an unexpected shape")

    def _leave_out_damaged(self, what: str, reason: str) -> None:
        self._damaged_items += 1
        if self._damaged_items > limits.DAMAGED_LINES:
            raise Refused(f"it is past the limit of {limits.DAMAGED_LINES:,} damaged entries, in its {what}")
        self.leave_out(what, reason)

    def id_of(self, *own_id: object) -> str:
        return identity.record_id(*own_id, None if self.one_copy else self.project)

    def record(self, *own_id: object, **fields: Any) -> RecordEntry:
        """Returns a record's entry. Its identity keeps a forgotten one out of every project's copy."""
        if not (fields["text"] or "").strip():
            raise InvalidInput("it has no text")
        known_by = {"key": identity.digest(*own_id).hex(), "project": fields["project"]}
        return RecordEntry.model_validate(fields | {"id": self.id_of(*own_id), "identities": [known_by]})


@dataclass(frozen=True)
class Format:
    """A kind of store that can be imported."""

    name: str
    read: Callable[[Reading], Iterator[Entry]]
    cause: str  # in the audit trail of each memory


def time_of(value: object) -> float | None:
    return parse_time(value) if value else None


def check_version(header: dict[str, Any], known: int) -> None:
    version = str(header.get("version")).strip().removesuffix(".0")
    if not version.isdecimal():
        raise InvalidInput("its first line gives no whole number as the `version`")
    if int(version) > known:
        raise InvalidInput(
            f"it has format {version}, from a newer Afterword; this one reads up to {known}. Upgrade first"
        )
