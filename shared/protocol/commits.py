"""The requests by which a checkout's reader brings its commits to the store."""

from dataclasses import field

from .fields import Count, FilePath, Hash, Id, Share, Time, WordsOrEmpty
from .messages import Message, Read, Write


class LoggedCommit(Message):
    """A commit as git's log has it."""

    hash: Hash
    time: Time  # the author's date, which a rebase keeps
    committed_at: Time
    message: WordsOrEmpty  # the subject, a blank line and the body, without boilerplate
    reason: Share  # how far the message says why
    changed: Count  # how many files; 0 where a shallow or a partial clone cannot tell
    files: list[FilePath]
    earlier_paths: dict[FilePath, FilePath] = field(default_factory=dict)  # of those that it renamed


class PausedSpan(Message):
    since: Time
    until: Time | None

    def holds(self, second: float) -> bool:
        """Tells whether any part of that second was paused, since git's dates are no finer."""
        return self.since < second + 1 and (self.until is None or second < self.until)


class HistoryProgress(Message):
    """How far a clone's history has been read. `histories` in the store's schema explains the fields."""

    told_at: Time  # by the store's clock; the reading's requests repeat it as `begun_at`
    tips: list[Hash] = field(default_factory=list)
    extent: Id | None = None
    read_at: Time | None = None
    pauses: list[PausedSpan] = field(default_factory=list)  # what was committed in one is not to be sent


class ShowProgress(Read[HistoryProgress]):
    """Tells how far a clone has been read into the caller's project."""

    clone: Id


class ListHashes(Read[dict[str, float]]):
    """Gives the hashes that were last read from a clone, each with the time when it was committed."""

    clone: Id


class StoreCommits(Write[dict[str, int]]):
    """Stores commits, which come newest first. The reply counts what became of them."""

    clone: Id
    begun_at: Time  # if the project was forgotten since, so are these
    commits: list[LoggedCommit]
    rewords: bool = False  # whether these replace the stored messages, which are those of dropped forms

    is_idempotent = is_long = True


class HistoryFinished(Message):
    dropped: int  # the commits that were deleted
    to_read_again: list[Hash]  # the earlier hashes of commits whose latest was dropped


class FinishReading(Write[HistoryFinished]):
    """Notes how far a clone has been read, and drops the hashes that none of its branches holds any more."""

    clone: Id
    begun_at: Time
    tips: list[Hash]
    extent: Id
    read_at: Time
    dropped: list[Hash]

    is_idempotent = is_long = True
