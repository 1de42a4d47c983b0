"""Putting turns and episodes to the user's own model, a request at a time.

The model is asked from this process, so the stack never waits for it. Run as a module, this is the run that
follows a scheduled consolidation.
"""

import fcntl
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from ..config.home import Home, write_private
from ..config.settings_file import scrub_patterns
from ..shared.learning.chat import NoAnswer, UnusableAnswer
from ..shared.learning.chat.choosing import chosen_model
from ..shared.learning.refining.excerpts import RULES_CHARS
from ..shared.learning.refining.questions import EpisodesQuestion, Question, TurnsQuestion
from ..shared.model.errors import AfterwordError, Unavailable
from ..shared.model.location import named
from ..shared.model.own_sessions import OPENING_LINE
from ..shared.protocol.refining import READ_AT_ONCE, Excerpt, ListUnrefined, Refine, ShowUnrefined, Unrefined
from ..shared.protocol.upkeep import Consolidate
from ..shared.scrub import Scrubber
from .connection import Connection, connect

BAD_ANSWERS_IN_A_ROW = 3
_FRAMING_CHARS = len(OPENING_LINE) + 5  # what a command is given besides


class AlreadyRefining(Unavailable):
    """Another process is asking the model."""


@dataclass(frozen=True, kw_only=True)
class PlannedRequest:
    """One request to come. It holds no text, which is read anew when its turn comes."""

    project: str
    kind: type[Question]
    ids: list[str]
    most_chars: int


@dataclass(kw_only=True)
class RefineReport:
    done: Counter[str] = field(default_factory=Counter)
    causes: list[str] = field(default_factory=list)  # why the rest was not done

    @property
    def failure(self) -> str:
        return (
            f"The model's work is unfinished: {'; '.join(dict.fromkeys(self.causes))}." if self.causes else ""
        )


class Refiner:
    """One run over the connection's project or, if it has none, over all."""

    def __init__(self, connection: Connection, *, unattended: bool = False) -> None:
        self._connection, self._home = connection, connection.transport.home
        self._settings = connection.transport.settings
        self._chat = chosen_model(self._home, self._settings, unattended=unattended)
        self.report = RefineReport()

    @property
    def destination(self) -> str:
        return Scrubber(scrub_patterns(self._home)).text(str(self._chat))

    @property
    def unlearned_sessions(self) -> int:
        return sum(each.unlearned for each in self._waiting)

    @cached_property
    def _waiting(self) -> list[Unrefined]:
        return self._connection.send(ListUnrefined())

    def learn_first(self) -> None:
        """Has the stack read what was imported, since only then are its turns nominated."""
        if self.unlearned_sessions:
            self._connection.send(Consolidate())
            del self._waiting

    def plan(self) -> list[PlannedRequest]:
        """Returns the requests to make. Turns come first, and in the order in which they were said."""
        return [
            *(each for one in self._waiting for each in self._plan(one.project, TurnsQuestion, one.turns)),
            *(
                each
                for one in self._waiting
                for each in self._plan(one.project, EpisodesQuestion, one.episodes)
            ),
        ]

    def question(self, planned: PlannedRequest) -> Question:
        """Returns the request as it stands now, within the size that was announced."""
        found = self._in(planned.project).send(ShowUnrefined(ids=planned.ids, with_rules=True))
        room, subjects, rules = planned.most_chars - _FRAMING_CHARS, found.subjects, list[Excerpt]()
        while subjects and planned.kind(subjects).chars > room:
            subjects = subjects[:-1]
        for rule in found.rules:
            if planned.kind(subjects, [*rules, rule]).chars <= room:
                rules.append(rule)
        return planned.kind(subjects, rules)

    def run(self, plan: Sequence[PlannedRequest], advance: Callable[[], object] = lambda: None) -> None:
        """Makes the requests, and stores each answer before the next. `report` says how far it came."""
        bad_answers = 0
        for planned in plan:
            try:
                self._ask(planned)
                bad_answers = 0
            except NoAnswer as error:
                self.report.causes.append(str(error))
                bad_answers += 1
                if not isinstance(error, UnusableAnswer) or bad_answers == BAD_ANSWERS_IN_A_ROW:
                    return
            advance()

    def _ask(self, planned: PlannedRequest) -> None:
        if not (question := self.question(planned)).subjects:
            return
        said = self._chat.answer(question.instructions, question.data, self._settings.refine_timeout)
        if not (answers := question.answers_in(said)):
            raise UnusableAnswer("the answer was not in the form that was asked for")
        self.report.done.update(self._in(planned.project).send(Refine(answers=answers)))
        if len(answers) < len(question.subjects):
            self.report.causes.append(f"an answer left some {question.noun}s out, or garbled them")

    def _plan(self, project: str, kind: type[Question], ids: list[str]) -> Iterator[PlannedRequest]:
        besides = _FRAMING_CHARS + (RULES_CHARS if kind is TurnsQuestion else 0)
        room, batches = self._settings.refine_request_chars - besides, list[list[Excerpt]]()
        for start in range(0, len(ids), READ_AT_ONCE):
            page = ShowUnrefined(ids=ids[start : start + READ_AT_ONCE], with_rules=False)
            for subject in self._in(project).send(page).subjects:
                if (
                    batches
                    and len(batches[-1]) < kind.most_subjects
                    and kind([*batches[-1], subject]).chars <= room
                ):
                    batches[-1].append(subject)
                elif kind([subject]).chars <= room:
                    batches.append([subject])
        for batch in batches:
            chosen = [each.id for each in batch]
            yield PlannedRequest(
                project=project, kind=kind, ids=chosen, most_chars=kind(batch).chars + besides
            )

    def _in(self, project: str) -> Connection:
        return self._connection.at(named(project))


@contextmanager
def only_run(home: Home) -> Iterator[None]:
    """Keeps a second run from sending the same, and lets a signal end this one as Ctrl-C does."""
    home.create()
    with home.refine_lock.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRefining(
                "Another `refine` is at work, perhaps a scheduled one. Wait for it."
            ) from None
        # Otherwise the model's command would outlive this process. One that `nohup` has set aside stays so.
        fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]
        for each in fatal:
            signal.signal(each, signal.default_int_handler)
        try:
            yield
        finally:
            for each in fatal:
                signal.signal(each, signal.SIG_DFL)


def refine_unattended() -> None:
    """Makes the scheduled run. Its failure is left in the log, and in a file for `doctor`."""
    with connect() as connection:
        home = connection.transport.home
        if not connection.transport.settings.refine_on_schedule:
            return  # it was switched off while this process started
        try:
            with only_run(home):
                refiner = Refiner(connection, unattended=True)
                refiner.run(refiner.plan())
                failure = refiner.report.failure
        except (AlreadyRefining, KeyboardInterrupt):
            return
        except AfterwordError as error:
            failure = str(error)
    if failure:
        print(f"refine: {failure}", file=sys.stderr)
        write_private(home.refine_error, failure)
    else:
        home.refine_error.unlink(missing_ok=True)


if __name__ == "__main__":
    refine_unattended()
