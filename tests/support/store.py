"""A real store that takes hooks and imports, with no stack around it."""

import json
import time
import uuid

from afterword.config.membership import Role
from afterword.config.settings import Settings
from afterword.producers.delivery.payloads import scrub_hook_entry
from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.memory.context import RequestContext
from afterword.shared.memory.observations import ObservationWriter
from afterword.shared.model.events import Event
from afterword.shared.protocol.changes import Forget
from afterword.shared.protocol.envelope import Caller, Envelope
from afterword.shared.protocol.replies import result_in
from afterword.shared.scrub import Scrubber
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import records_by_seq
from afterword.shared.text.frame import without_injected
from afterword.workers.handlers import Handlers
from afterword.workers.handlers.reads import READS
from afterword.workers.handlers.writes import WRITES

HANDLERS = Handlers(*READS.values(), *WRITES.values())


class Store:
    """The adapters, the scrubber and a real store, without Redis between them."""

    def __init__(self, path):
        self.db = open_database(path)

    def hook(self, *payloads, at=None, agent="claude-code"):
        for payload in payloads:
            entry = {"agent": agent, "project": "", "folder": "", "payload": json.dumps(payload)}
            entry |= {"delivery": uuid.uuid4().hex, "time": str(at or time.time())}
            items = scrub_hook_entry({name: value.encode() for name, value in entry.items()}, Scrubber())
            self._store(Event.from_wire(item) for item in items)

    def import_file(self, path, project=None):
        report = ImportReport()
        events = read_sources(find_sources([path], report), project, report, lambda _: None)
        self._store(map(Scrubber().event, filter(None, map(without_injected, events))))
        return report

    def write(self, request, key=None, **caller):
        """Makes a write as the dedup pool would. The keywords are the caller's fields."""
        envelope = Envelope.from_wire(Envelope(request, Caller(**caller), key or uuid.uuid4().hex).to_wire())
        context = RequestContext(
            db=self.db,
            settings=Settings(),
            role=Role(),
            scrubber=Scrubber(),
            caller=envelope.caller,
            key=envelope.key,
        )
        with transaction(self.db):
            return result_in(HANDLERS.handle(context, envelope.request), request)

    def forget(self, record):
        self.write(Forget(id=record.id))

    def records(self):
        found = records_by_seq(self.db, [seq for (seq,) in self.db.execute("SELECT seq FROM records")])
        return [found[seq] for seq in sorted(found, key=lambda seq: (found[seq].time, seq))]

    def texts(self):
        return [record.text for record in self.records()]

    def counted(self):
        """Each record's last line, and how often it happened."""
        return [(record.text.splitlines()[-1], record.count) for record in self.records()]

    def _store(self, events):
        with transaction(self.db):
            writer = ObservationWriter(self.db, urgent=True)
            for event in events:
                writer.store(event)
