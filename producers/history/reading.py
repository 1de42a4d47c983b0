"""One reading of a repository: sending the commits that are new, and telling which were dropped."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from ...shared.memory.observations import EventResult
from ...shared.model import identity
from ...shared.protocol.commits import (
    FinishReading,
    HistoryProgress,
    ListHashes,
    LoggedCommit,
    ShowProgress,
    StoreCommits,
)
from ...shared.protocol.messages import Request, Result
from .repository import Repository

DROPPED = "dropped"  # what became of a stored commit that no branch holds any more
BATCH_COMMITS = 500
BATCH_CHARS = 260_000
BATCHES_IN_FLIGHT = 4  # a live event waits behind no more than these
_COMMITS_PER_LOG = 1_500
_TIPS_KEPT = 200


class Sender(Protocol):
    """Sends a request in the repository's project, and returns its reply."""

    def __call__(self, request: Request[Result], /) -> Result: ...


class HistoryReading:
    """Finds what is new in a repository. With `anew`, that is all, whatever was read before."""

    def __init__(self, repository: Repository, send: Sender, limit: int, *, anew: bool = False) -> None:
        self._repository, self._send, self._limit, self._anew = repository, send, limit, anew
        self._began = time.time()
        self._extent = identity.record_id(limit, sorted(repository.boundary))
        self._before: HistoryProgress = send(ShowProgress(clone=repository.clone))
        self.results = Counter[str]()  # what became of the commits so far

    @property
    def is_paused(self) -> bool:
        return any(pause.holds(self._began) for pause in self._before.pauses)

    def run(self, on_progress: Callable[[int, int], None], in_flight: int = BATCHES_IN_FLIGHT) -> None:
        """Returns once all is searchable. `on_progress` is told how many commits of how many are read."""
        repository, before = self._repository, self._before
        heads, goes_on = repository.heads(before.read_at), before.extent == self._extent and not self._anew
        if set(heads) == set(before.tips) and (goes_on or not heads):
            return
        tips = repository.existing(before.tips)
        new = repository.behind(heads, tips if goes_on else [], self._limit)
        self._store(_batches(self._commits(new, on_progress)), in_flight)

        others = repository.apart_from(tips, heads)
        abandoned = repository.abandoned(sorted(others))
        dropped = self._dropped() if abandoned or len(tips) < len(before.tips) else []
        now = [*heads, *(each for each in tips if each in others - abandoned)][:_TIPS_KEPT]
        if goes_on and not (new or dropped) and set(now) == set(before.tips):
            return
        finished = self._send(
            FinishReading(
                clone=repository.clone,
                begun_at=before.told_at,
                tips=now,
                extent=self._extent,
                read_at=self._began,
                dropped=dropped,
            )
        )
        self.results[DROPPED] += finished.dropped
        for batch in _batches(repository.commits(repository.existing(finished.to_read_again))):
            self._send(self._storing(batch, rewords=True))

    def _commits(
        self, hashes: Sequence[str], on_progress: Callable[[int, int], None]
    ) -> Iterator[LoggedCommit]:
        for start in range(0, len(hashes), _COMMITS_PER_LOG):
            for commit in self._repository.commits(hashes[start : start + _COMMITS_PER_LOG]):
                if any(pause.holds(commit.time) for pause in self._before.pauses):
                    self.results[EventResult.PAUSED] += 1
                else:
                    yield commit
            on_progress(min(start + _COMMITS_PER_LOG, len(hashes)), len(hashes))

    def _store(self, batches: Iterable[list[LoggedCommit]], in_flight: int) -> None:
        requests = map(self._storing, batches)
        if in_flight == 1:
            for request in requests:
                self.results.update(self._send(request))
            return
        sent: deque[Future[dict[str, int]]] = deque()
        with ThreadPoolExecutor(in_flight) as senders:
            for request in requests:
                if len(sent) == in_flight:
                    self.results.update(sent.popleft().result())
                sent.append(senders.submit(self._send, request))
            for reply in sent:
                self.results.update(reply.result())

    def _storing(self, batch: list[LoggedCommit], *, rewords: bool = False) -> StoreCommits:
        clone, begun_at = self._repository.clone, self._before.told_at
        return StoreCommits(clone=clone, begun_at=begun_at, commits=batch, rewords=rewords)

    def _dropped(self) -> list[str]:
        """Returns the stored hashes that this clone had, and that none of its branches holds now."""
        repository = self._repository
        # In this order, so that a commit which another reader stores meanwhile is not among them.
        stored, reachable = self._send(ListHashes(clone=repository.clone)), repository.reachable()
        # What lies beyond the end of a shallow clone is only out of its sight.
        ends = repository.commits(repository.existing(sorted(repository.boundary)))
        horizon = max((each.committed_at for each in ends), default=-1.0)
        return [name for name, committed in stored.items() if name not in reachable and committed > horizon]


def _batches(commits: Iterable[LoggedCommit]) -> Iterator[list[LoggedCommit]]:
    batch: list[LoggedCommit] = []
    chars = 0
    for commit in commits:
        batch.append(commit)
        chars += len(commit.message) + sum(map(len, commit.files))
        if len(batch) >= BATCH_COMMITS or chars >= BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
