"""Comparing what was sent with what is stored and searchable, and looking for what must not be there."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from afterword.client import Client
from afterword.shared.embedding.chunks import NOT_EMBEDDED
from tests.support.harness import Stack

from ..agents import WORD
from .ledger import Ledger, Route

WORDS_IN_A_SEARCH = 20
VECTOR_SEARCHES = 50
# Episodes and learned memories quote events, and are no copies of them.
_ORIGINALS = "(kind = 'observation' OR origin = 'saved')"


@dataclass
class Failures:
    """Each list names its cases, and should be empty."""

    acknowledged_writes_lost: list[str] = field(default_factory=list)
    hook_events_lost_while_redis_lived: list[str] = field(default_factory=list)
    transcript_events_lost: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    not_found_by_keyword: list[str] = field(default_factory=list)
    not_found_by_vector: list[str] = field(default_factory=list)
    orphans_during_the_run: list[str] = field(default_factory=list)
    orphans_after_down: list[str] = field(default_factory=list)
    files_with_a_secret: list[str] = field(default_factory=list)
    never_recovered_from: list[str] = field(default_factory=list)


class Checker:
    def __init__(self, stack: Stack, memory: Client, ledger: Ledger, secrets: Iterable[str]) -> None:
        self._stack, self._memory, self._ledger = stack, memory, ledger
        self._secrets = [secret.lower().encode() for secret in secrets]
        self.failures = Failures()
        self.excused: Counter[str] = Counter()  # lost as the design allows, by mishap
        self.restored: Counter[str] = Counter()  # met a mishap, and stored all the same, by route

    def compare(self) -> None:
        """For a stack that is drained."""
        copies: Counter[str] = Counter()
        for text, count in self._stack.rows(f"SELECT text, count FROM records WHERE {_ORIGINALS}"):
            copies.update(dict.fromkeys(WORD.findall(text), count))
        self.failures.duplicates += [word for word, count in copies.items() if count > 1]
        for word, (route, _) in self._ledger.sent.items():
            mishap = self._ledger.mishap(word) if route in (Route.HOOK, Route.BOTH) else None
            if copies[word]:
                self.restored[route] += bool(mishap)
            elif route is Route.WRITE:
                self.failures.acknowledged_writes_lost.append(word)
            elif route in (Route.BOTH, Route.TRANSCRIPT):
                self.failures.transcript_events_lost.append(word)
            elif mishap:
                self.excused[mishap] += 1
            elif route is Route.HOOK:
                self.failures.hook_events_lost_while_redis_lived.append(word)
        self.search_by_keyword()
        self._search_by_vector()

    def search_by_keyword(self, after: int = 0) -> int:
        """Asks for each record past that `seq` which counts as indexed, and returns the last."""
        rows = self._stack.rows(
            f"""SELECT seq, coalesce(replaced_by, id), text FROM records WHERE {_ORIGINALS} AND seq > ?
            AND seq NOT IN (SELECT seq FROM index_queue WHERE seq IS NOT NULL) ORDER BY seq""",
            after,
        )
        wanted = defaultdict(set)
        for _, record_id, text in rows:
            for word in WORD.findall(text):
                wanted[word].add(record_id)
        words = list(wanted)
        for start in range(0, len(words), WORDS_IN_A_SEARCH):
            found = self._ids_found(batch := words[start : start + WORDS_IN_A_SEARCH])
            self.failures.not_found_by_keyword += [
                word for word in batch if not (wanted[word] & found or wanted[word] & self._ids_found([word]))
            ]
        return rows[-1][0] if rows else after

    def _ids_found(self, words: list[str]) -> set[str]:
        hits = self._memory.search(" ".join(words), 3 * WORDS_IN_A_SEARCH, mode="keyword")
        ids = Counter(hit.id for hit in hits)
        self.failures.duplicates += [f"{each} in one search" for each, count in ids.items() if count > 1]
        return set(ids)

    def _search_by_vector(self) -> None:
        """Every record must have its vectors, and those of a sample must lead back to it."""
        rows = self._stack.rows(
            f"""SELECT id, type, text, EXISTS (SELECT 1 FROM pieces p WHERE p.seq = r.seq) FROM records r
            WHERE {_ORIGINALS} AND state = 'current' AND type NOT IN (SELECT value FROM json_each(?))""",
            json.dumps(NOT_EMBEDDED),
        )
        self.failures.not_found_by_vector += [record_id for record_id, *_, embedded in rows if not embedded]
        # A query is not embedded with its redactions as they were stored.
        prose = [row for row in rows if row[1] in ("prompt", "reply") and "REDACTED" not in row[2]]
        for record_id, _, text, _ in random.Random(0).sample(prose, min(VECTOR_SEARCHES, len(prose))):
            if record_id not in {hit.id for hit in self._memory.search(text, 20, mode="vector")}:
                self.failures.not_found_by_vector.append(record_id)

    def search_for_secrets(self, paths: Iterable[Path]) -> None:
        for path in paths:
            with suppress(FileNotFoundError):
                content = path.read_bytes().lower() if path.is_file() else b""
                holds = any(secret in content for secret in self._secrets)
                if holds and str(path) not in self.failures.files_with_a_secret:
                    self.failures.files_with_a_secret.append(str(path))

    def orphans(self) -> list[str]:
        """The stack's processes that are not one supervisor's, or all of them if there is none."""
        supervisors, found = self._stack.processes("supervisor"), []
        head = min((each.pid for each in supervisors), default=None)
        for process in self._stack.processes():
            with suppress(psutil.Error):
                if head not in (process.pid, *(parent.pid for parent in process.parents())):
                    found.append(" ".join(process.cmdline()))
        return found
