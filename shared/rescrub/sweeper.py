"""Scrubs stored texts again, and remembers each secret so that it also goes from what quotes it."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from ..compress import title_of
from ..scrub import Scrubber
from ..scrub.names import classify
from ..scrub.passwords import looks_like_password
from .context import Record, scrubbed_as_output, scrubbed_text
from .findings import findings_in
from .known import KnownSecrets, Secret, secrets_of


class Sweeper:
    """Without a scrubber it removes only the secrets that are known, which is much quicker."""

    def __init__(self, scrubber: Scrubber | None, known: KnownSecrets) -> None:
        self.scrubber, self.known = scrubber, known
        self.found: list[Secret] = []  # those that it has added to `known`

    def record(self, record: Record, sources: Collection[str]) -> dict[str, Any]:
        """Returns the columns that change. `sources` are the ids of the records that it was derived from."""
        record_id, before = record["id"], record["text"]
        text, command = before, record["command"]
        if self.scrubber:
            text, command = scrubbed_text(record, self.scrubber)
            self.note(before, text, record_id, from_tool=bool(record["tool"]))
        ruled, text = text, self.known.remove_from(text, sources)
        if text != ruled:  # this record may be quoted in turn
            self._learn(secret._replace(within=record_id) for secret in self.known.within(sources))
        own = [record_id, *sources]

        def part(value: str) -> str:
            """What repeats a part of the text follows the text, which had the context."""
            if all(word in before for word in value.rstrip("…").split()):
                return self.known.remove_from(value, own)
            return self.text(value, own)

        title = record["title"]
        after = {
            "text": text,
            "command": command and self.known.remove_from(command, sources),
            "title": title
            and (title_of(text) if text != before and title == title_of(before) else part(title)),
            "speaker": record["speaker"] and self.text(record["speaker"], own),
            "files": record["files"] and [part(each) for each in record["files"]],
            "triggers": [self._trigger(each, own) for each in record["triggers"]],
            "metadata": self.value(record["metadata"], own),
            "left_out": record["left_out"] and self._left_out(record, own, had_secret=text != before),
        }
        if text != before:  # these digests could confirm a guess at the secret
            after |= {"action": None, "result": None}
        return {column: value for column, value in after.items() if value != record[column]}

    def habit(self, value: str, detail: dict[str, Any]) -> dict[str, Any]:
        """Returns a habit's `value` and `detail`, which quote a session's commands."""
        sources = [each for each in detail.get("sources", []) if isinstance(each, str)]
        scrubbed = {name: self.value(detail[name], sources) for name in detail.keys() - {"sources"}}
        return {"value": self.text(value, sources), "detail": detail | scrubbed}

    def text(self, text: str, sources: Collection[str], *, was_said: bool = False) -> str:
        """Scrubs a text that belongs to the first of `sources`."""
        if self.scrubber:
            before, text = text, self.scrubber.message(text) if was_said else self.scrubber.text(text)
            self.note(before, text, next(iter(sources), ""))
        return self.known.remove_from(text, sources)

    def value(self, value: Any, sources: Collection[str]) -> Any:
        """Scrubs a JSON value that belongs to the first of `sources`."""
        if self.scrubber and value:
            before, value = value, self.scrubber.value(value)
            for old, new in zip(_strings(before), _strings(value), strict=False):
                self.note(old, new, next(iter(sources), ""))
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

    def note(self, before: str, after: str, source: str, *, from_tool: bool = False) -> None:
        """Learns the secrets by which two texts differ."""
        self._learn(secrets_of(findings_in(before, after), source, from_tool=from_tool))

    def _learn(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            if secret not in self.known.all:
                self.known.add(secret)
                self.found.append(secret)

    def _trigger(self, trigger: str, sources: Collection[str]) -> str:
        kind, colon, words = trigger.partition(":")
        return kind + colon + self.text(words, sources)

    def _left_out(self, record: Record, sources: Collection[str], *, had_secret: bool) -> str:
        """These words have lost their neighbours, so one that may be a secret goes. They only aid search."""
        words = [word for word in record["left_out"].split(" ") if not self.known.has_part(word, sources)]
        if self.scrubber:
            lines = "\n".join(words)
            self.note(lines, self.scrubber.text(lines), record["id"])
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
    return looks_like_password(word, 8)


def _strings(value: Any) -> list[str]:
    """Lists a JSON value's keys and leaves, in an order that scrubbing keeps."""
    if isinstance(value, dict):
        return [each for key, item in value.items() for each in (str(key), *_strings(item))]
    if isinstance(value, list):
        return [each for item in value for each in _strings(item)]
    return [value if isinstance(value, str) else json.dumps(value)]
