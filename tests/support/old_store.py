"""A store as milder rules left it: its events went in with their secrets."""

import json
import random
import string
import time

from afterword.producers.agents.registry import read_hook_entry
from afterword.shared.learning.episodes import episode_of
from afterword.shared.memory.lifecycle import add_memory
from afterword.shared.memory.observations import ObservationWriter
from afterword.shared.rescrub import background
from afterword.shared.rescrub.progress import Rules, follow_rules, is_running, rescrub_report
from afterword.shared.scrub import Scrubber
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import get_record, insert_record
from afterword.shared.store.sources import add_sources
from afterword.shared.text.compress import title_of

_RNG = random.Random(13)


def made_up(length=20, alphabet=string.ascii_letters + string.digits):
    return "k" + "".join(_RNG.choices(alphabet, k=length - 2)) + "7"


def made_up_hex(length):
    return _RNG.randbytes(length // 2).hex()


class OldStore:
    def __init__(self, home, session):
        home.create()
        self.home, self.session, self.db = home, session, open_database(home.database)

    def store(self, event):
        """Returns the id of its record."""
        with transaction(self.db):
            ObservationWriter(self.db, urgent=False).store(event)
        return self.db.execute("SELECT id FROM records ORDER BY seq DESC").fetchone()[0]

    def hook(self, payload):
        entry = {"agent": "claude-code", "delivery": made_up(), "time": str(time.time()), "project": ""}
        entry |= {"folder": "", "payload": json.dumps(payload)}
        adapter, fields, arrival = read_hook_entry({name: value.encode() for name, value in entry.items()})
        return [self.store(event) for event in adapter.hook_events(fields, arrival)][-1]

    def prompt(self, text):
        return self.hook(self.session.prompt(text))

    def bash(self, command, output=""):
        return self.hook(self.session.bash(command, output))

    def read(self, name, content):
        path = f"{self.session.folder}/{name}"
        response = {"type": "text", "file": {"filePath": path, "content": content}}
        return self.hook(self.session.tool("Read", {"file_path": path}, response))

    def memory(self, text, *sources, **columns):
        record_id = made_up(12, string.ascii_lowercase)
        usual = {"project": 1, "type": "fact", "origin": "stated", "title": title_of(text), "text": text}
        with transaction(self.db):
            add_memory(self.db, record_id, "test", [*map(self.record, sources)], **usual | columns)
        return record_id

    def episode(self, *sources):
        episode, record_id = episode_of([*map(self.record, sources)]), made_up(12, string.ascii_lowercase)
        place = {"id": record_id, "project": 1, "session": 1, "time": time.time(), "importance": 0.7}
        content = {"kind": "episode", "type": "session", "title": episode.title, "text": episode.text}
        with transaction(self.db):
            insert_record(self.db, urgent=False, **place | content)
            add_sources(self.db, record_id, episode.sources, founding=True)
        return record_id

    def record(self, record_id):
        return get_record(self.db, record_id)

    def rescrub(self, *patterns, on_progress=lambda: None):
        """Does the consolidate pool's part, and returns the report."""
        follow_rules(self.db, Rules.current(patterns))
        while is_running(self.db):
            background.advance(self.home, self.db, Scrubber(patterns), on_progress)
        return rescrub_report(self.db)

    def holds(self, secret):
        return secret.lower() in "\n".join(self.db.iterdump()).lower()
