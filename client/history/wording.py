"""Commits, tasks and decisions as single lines, for an agent or for a person."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ...shared.model.history import OpenWork, SessionTask
from ...shared.model.records import Background, CommitFacts, Hit, Standing
from ...shared.model.stretches import Quotation, Settlement, Voice
from ...shared.text.excerpt import one_line
from ...shared.text.frame import inert, printable_line

HASH_CHARS = 8
NAME_CHARS = 40
SUBJECT_CHARS = 120
FILES_NAMED = 3
STANDINGS: dict[str, str] = {
    Standing.REFUSED: "probably refused by the user",
    Standing.AMENDED: "amended later",
}


@dataclass(frozen=True)
class Wording:
    """How stored text is set into a line, so that it can neither leave it nor pose as its own words."""

    plain: Callable[[str], str]
    marks: Callable[[str], str]
    chars: int = 200  # of each quotation
    most_quotations: int | None = None  # of an outcome
    is_dated: bool = False
    names_projects: bool = False

    def quoted(self, text: str, chars: int | None = None) -> str:
        return self.plain(self.marks(one_line(text, chars or self.chars)))

    def line(self, thing: Hit | SessionTask, facts: Sequence[str | None], words: str) -> str:
        """Returns a line whose label has the record's id and these facts."""
        project = f"in {thing.project}" if self.names_projects else None
        label = [thing.id, day_of(thing.time) if self.is_dated else None, *facts, project]
        return f"- [{self.plain(', '.join(filter(None, label)))}] {words}"

    def commit(self, hit: Hit, *, with_reason: bool = True) -> str:
        subject, _, body = hit.text.partition("\n")
        words = self.quoted(subject, SUBJECT_CHARS)
        if with_reason and body.strip():
            words += f": {self.quoted(body)}"
        return self.line(hit, commit_label(hit.commit) if hit.commit else [], words)

    def task(self, task: SessionTask, *, with_files: bool = False) -> str:
        parts = [
            task.goal and f"asked {self.quoted(task.goal, self.chars * 3 // 4)}",
            task.committed and f"committed {self.quoted(task.committed, SUBJECT_CHARS)}",
            task.result and not task.is_aside and f"ended with {self.quoted(task.result)}",
            with_files and task.files and f"edited {self.files(task.files)}",
        ]
        # A dated line stands alone, so it names its session.
        whose = [_author_of(task), _session_of(task) if self.is_dated else task.agent]
        whose += [STANDINGS[Standing.AMENDED]] if task.is_amended else []
        return self.line(task, whose, "; ".join(each for each in parts if each) or "(no words)")

    def decisions(self, hits: Sequence[Hit], told: set[str] | None = None) -> list[str]:
        """Returns a line for each memory and for each stretch. `told` gains the ids of all that they tell."""
        told, lines = set() if told is None else told, []
        for hit in hits:
            if hit.id in told:
                continue
            if hit.settlement:
                ended = replace(hit, time=hit.settlement.time)
                lines.append(self.line(ended, ["outcome", *standing_of(hit)], self.outcome(hit, told)))
            else:
                from ...shared.text.items import item_of  # here, since a search must not wait for it

                source = item_of(hit, time.time()).label.split(", ")[2:]  # after its id and its age
                facts = [*source, "stale" if hit.stale else None]
                lines.append(self.line(hit, facts, self.quoted(hit.text, 2 * self.chars)))
            told.add(hit.id)
        return lines

    def outcome(self, turn: Background, told: set[str]) -> str:
        """Returns how a turn's stretch ended, after what amended it, unless that is `told` already."""
        if not (own := turn.settlement):
            return ""
        told.add(own.id)
        if not own.amended_by:
            return self.settlement(own)
        if not (later := turn.amendment) or later.id in told:
            return f"{own.amended_by} goes before this earlier outcome: {self.settlement(own)}"
        told.add(later.id)
        return (
            f"Later ({later.id}, {day_of(later.time)}): {self.settlement(later)}. "
            f"That goes before this earlier outcome: {self.settlement(own)}"
        )

    def settlement(self, settlement: Settlement) -> str:
        """Returns the quotations whole or, if only some are wanted, the person's first and cut short."""
        most, quotations = self.most_quotations, settlement.quotations
        kept = sorted(quotations, key=lambda each: each.voice is Voice.AGENT)[:most]
        said = [
            ("asked", settlement.asked, self.chars * 3 // 4),
            *(
                (each.voice, self._to_the_answer(each) if most else each.text, self.chars * 3 // 2)
                for each in quotations
                if each in kept
            ),
        ]
        return "; ".join(
            f"{verb} {self.quoted(text, chars if most else len(text))}"
            for verb, text, chars in said
            if text.strip()
        )

    def _to_the_answer(self, quotation: Quotation) -> str:
        """Shortens a dialog's question, so that a cut spares what was chosen."""
        question, arrow, answer = quotation.text.partition(" → ")
        is_dialog = quotation.voice is Voice.CHOSEN and arrow
        return f"{one_line(question, self.chars * 3 // 4)} → {answer}" if is_dialog else quotation.text

    def open_work(self, work: OpenWork, most: int | None = None) -> list[str]:
        """Returns a line for each thing that is open. With no `most`, no to-do is left out or shortened."""
        todos = [f"to do: {self.quoted(each, None if most else len(each))}" for each in work.todos]
        lines = [
            *todos[:most],
            most and todos[most:] and f"and {len(todos[most:]):,} more to do",
            *(f"failing: {self.quoted(each)}" for each in work.failing),
            work.question and f"the agent asked {self.quoted(work.question)}",
            work.unanswered and f"no answer yet to {self.quoted(work.unanswered)}",
            work.uncommitted and f"not seen to be committed: {self.files(work.uncommitted)}",
        ]
        return [each for each in lines if each]

    def left_open(self, work: OpenWork, most: int) -> str:
        task = work.task
        whose = [_author_of(task), task.agent, task.branch and f"on {one_line(task.branch, NAME_CHARS)}"]
        return self.line(task, whose, "; ".join(self.open_work(work, most)) or "its last turn has not ended")

    def files(self, files: Sequence[str]) -> str:
        more = f" and {len(files) - FILES_NAMED:,} more" if files[FILES_NAMED:] else ""
        return self.plain(", ".join(one_line(each, 100) for each in files[:FILES_NAMED])) + more


FOR_AN_AGENT = Wording(inert, lambda text: json.dumps(text, ensure_ascii=False))
FOR_A_PERSON = Wording(printable_line, "“{}”".format)


def commit_label(commit: CommitFacts) -> list[str]:
    made = commit.session and f"made in {commit.agent} session {short_session(commit.session)}"
    fate = "reverted" if commit.reverted_by else "a revert" if commit.is_revert else None
    return [each for each in (f"commit {commit.hash[:HASH_CHARS]}", fate, made) if each]


def standing_of(turn: Background) -> list[str]:
    return [STANDINGS[turn.standing]] if turn.standing else []


def day_of(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"


def short_session(name: str) -> str:
    """Returns as much of a session's id as names it."""
    return name[:8] if len(name) == 36 and name.count("-") == 4 else one_line(name, 24)


def _author_of(task: SessionTask) -> str | None:
    return task.author and one_line(task.author, NAME_CHARS)


def _session_of(task: SessionTask) -> str | None:
    return task.session and f"{task.agent} session {short_session(task.session)}"
