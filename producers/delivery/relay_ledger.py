"""How far the relay has read each live transcript. If the file is lost, they are only read again."""

import json
import time
from contextlib import suppress
from dataclasses import astuple, replace

from ...config.home import Home, write_private
from ...shared.model.events import LIFECYCLE
from ...shared.store.transcripts import Transcript
from .payloads import Item

_KEPT_SECONDS = 7 * 86_400


class RelayLedger:
    """The relay's ledger of transcripts. Only one thread may use it."""

    def __init__(self, home: Home) -> None:
        self._file = home.relay_ledger
        self._known: dict[str, tuple[Transcript, float]] = {}  # with when each was last seen
        with suppress(OSError, ValueError, TypeError):
            for *fields, seen_at in json.loads(self._file.read_bytes()):
                if (transcript := Transcript(*fields)).due or time.time() - seen_at < _KEPT_SECONDS:
                    self._known[transcript.path] = transcript, seen_at

    def note(self, event: Item) -> None:
        if not (path := event.get("transcript")):
            return
        known = self._known.get(path)
        transcript = known[0] if known else Transcript(path, event["agent"], event.get("project"))
        ends_turn = event["kind"] in LIFECYCLE
        self._known[path] = replace(transcript, due=transcript.due + ends_turn), time.time()
        if not known or (ends_turn and not transcript.due):
            self._save()

    def due(self) -> list[Transcript]:
        return [transcript for transcript, _ in self._known.values() if transcript.due]

    def seen_since(self, since: float) -> list[Transcript]:
        return [transcript for transcript, seen_at in self._known.values() if seen_at >= since]

    def companion(self, path: str, of: Transcript) -> Transcript:
        return self._known.setdefault(path, (Transcript(path, of.agent, of.project), time.time()))[0]

    def mark_read(self, transcript: Transcript, *, resume_at: int, size: int) -> None:
        now, seen_at = self._known[transcript.path]
        read = replace(now, resume_at=resume_at, size_read=size, due=max(0, now.due - transcript.due))
        self._known[transcript.path] = read, seen_at
        self._save()

    def _save(self) -> None:
        write_private(self._file, json.dumps([(*astuple(each), at) for each, at in self._known.values()]))
