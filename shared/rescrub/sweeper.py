"""Scrubbing stored texts again, and remembering each secret so that it also goes from what quotes it."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from ..model.events import ObservationType
from ..scrub import Scrubber, classify, looks_like_password, reads_as_words
from ..store.rescrub import RecordTexts
from ..text.compress import title_of
from .context import scrubbed_as_output, scrubbed_text
from .findings import redactions_in
from .known import KnownSecrets, Secret
from .reach import FoundIn, reach_of, session_place


class Sweeper:
    """Takes secrets out of texts. Without a scrubber it takes only the known ones, which is much quicker."""

    def __init__(self, scrubber: Scrubber | None, known: KnownSecrets) -> None:
        self.scrubber, self.known = scrubber, known
        self.found: list[Secret] = []  # those that it has added to `known`

    def record(self, record: RecordTexts, sources: Collection[str]) -> RecordTexts:
        """Returns the record without secrets. `sources` are the ids of those that it was derived from."""
        record_id, before = record.id, record.text
        text, command, session = before, record.command, session_place(record.session or record_id)
        if self.scrubber:
            text, command = scrubbed_text(record, self.scrubber)
            is_first_hand = record.type != ObservationType.REPLY
            self.note(before, text, FoundIn(record_id, session if is_first_hand else None, bool(record.tool)))
        ruled, text = text, self.known.remove_from(text, [*sources, session])
        if text != ruled:  # this record may be quoted in turn
            self._learn(secret._replace(within=record_id) for secret in self.known.within(sources))
        own = [record_id, *sources, session]

        def part(value: str) -> str:
            # What repeats a part of the text follows the text, which had the context.
            if all(word in before for word in value.rstrip("…").split()):
                return self.known.remove_from(value, own)
            return self.text(value, own)

        title = record.title
        swept = replace(
            record,
            text=text,
            command=command and self.known.remove_from(command, [*sources, session]),
            title=title and (title_of(text) if text != before and title == title_of(before) else part(title)),
            speaker=record.speaker and self.text(record.speaker, own),
            files=record.files and [part(each) for each in record.files],
            triggers=[self._trigger(each, own) for each in record.triggers],
            metadata=self.value(record.metadata, own),
            left_out=record.left_out and self._left_out(record, own, had_secret=text != before),
        )
        # The digests of the old text could confirm a guess at the secret.
        return swept if text == before else replace(swept, action=None, result=None)

    def habit(self, value: str, detail: dict[str, Any], session: object) -> tuple[str, dict[str, Any]]:
        """Returns a habit's `value` and `detail` without secrets. Both quote a session's commands."""
        sources = [each for each in detail.get("sources", []) if isinstance(each, str)]
        sources.append(session_place(session))
        scrubbed = {name: self.value(detail[name], sources) for name in detail.keys() - {"sources"}}
        return self.text(value, sources), detail | scrubbed

    def text(self, text: str, sources: Collection[str], *, was_said: bool = False) -> str:
        """Scrubs a text that belongs to the first of `sources`."""
        if self.scrubber:
            before, text = text, self.scrubber.message(text) if was_said else self.scrubber.text(text)
            self.note(before, text, FoundIn(next(iter(sources), "")))
        return self.known.remove_from(text, sources)

    def value(self, value: Any, sources: Collection[str]) -> Any:
        """Scrubs a JSON value that belongs to the first of `sources`."""
        if self.scrubber and value:
            before, value = value, self.scrubber.value(value)
            for old, new in zip(_strings(before), _strings(value), strict=False):
                self.note(old, new, FoundIn(next(iter(sources), "")))
        return self.without_known(value, sources)

    def without_known(self, value: Any, sources: Collection[str]) -> Any:
        if isinstance(value, dict):
            return {
                self.known.remove_from(key, sources): self.without_known(each, sources)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [self.without_known(each, sources) for each in value]
        return self.known.remove_from(value, sources) if isinstance(value, str) else value

    def note(self, before: str, after: str, source: FoundIn) -> None:
        """Learns the secrets by which two texts differ."""
        found = redactions_in(before, after)
        self._learn(Secret(*each, reach_of(*each, source, is_alone=len(found) == 1)) for each in found)

    def _learn(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            if secret not in self.known.all:
                self.known.add(secret)
                self.found.append(secret)

    def _trigger(self, trigger: str, sources: Collection[str]) -> str:
        kind, colon, words = trigger.partition(":")
        return kind + colon + self.text(words, sources)

    def _left_out(self, record: RecordTexts, sources: Collection[str], *, had_secret: bool) -> str:
        """Drops each left-out word that may be a secret. They have no context, and only aid search."""
        words = [word for word in record.left_out.split(" ") if not self.known.has_part(word, sources)]
        if self.scrubber:
            lines = "\n".join(words)
            self.note(lines, self.scrubber.text(lines), FoundIn(record.id))
            kept = set(scrubbed_as_output(record, lines, self.scrubber).split("\n"))
            is_near_secret = had_secret or any(map(_names_password, words))
            words = [
                word for word in words if word in kept and not (is_near_secret and _may_be_password(word))
            ]
        return " ".join(words)


def _names_password(word: str) -> bool:
    name = classify(word)
    return bool(name and name.certain and "_" in word)


def _may_be_password(word: str) -> bool:
    return "_" not in word and looks_like_password(word, 8) and not reads_as_words(word)


def _strings(value: Any) -> list[str]:
    """Lists a JSON value's keys and leaves, in an order that scrubbing keeps."""
    if isinstance(value, dict):
        return [each for key, item in value.items() for each in (str(key), *_strings(item))]
    if isinstance(value, list):
        return [each for item in value for each in _strings(item)]
    return [value if isinstance(value, str) else json.dumps(value)]
