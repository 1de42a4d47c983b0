"""Every stage's real work in the test's own process, one stage after the other and with no Redis."""

import json
import math
import uuid
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from afterword.config.membership import Role
from afterword.config.settings import load_settings
from afterword.producers.agents.registry import hook_call_in
from afterword.producers.delivery.payloads import scrub_hook_entry, scrub_items
from afterword.producers.history.due import note_due
from afterword.shared.consolidation.context import Consolidation
from afterword.shared.embedding.chunks import chunks_of, content_hash
from afterword.shared.embedding.encoders import RememberingEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning.judging import configured_judge
from afterword.shared.memory.context import RequestContext
from afterword.shared.memory.observations import ObservationWriter
from afterword.shared.model.errors import AfterwordError
from afterword.shared.protocol.envelope import Caller, Envelope
from afterword.shared.protocol.messages import Read
from afterword.shared.protocol.replies import failure, result_in
from afterword.shared.scrub.current import CurrentScrubber
from afterword.shared.search.engine import SearchEngine
from afterword.shared.search.indexes import Indexes
from afterword.shared.search.query_model import QueryModel
from afterword.shared.serving.responding import Responder
from afterword.shared.serving.selection import Selector
from afterword.shared.store import schedule, vectors
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.queues import next_for_embedding, queue_receipt
from afterword.shared.store.records import records_by_seq
from afterword.shared.store.transcripts import StoredLedger
from afterword.shared.views.context import ReadContext
from afterword.workers.base.backfill import Backfill
from afterword.workers.base.histories import HistoryReader
from afterword.workers.base.storing import ItemStorer
from afterword.workers.consolidate import do_what_is_due
from afterword.workers.handlers.reads import READS
from afterword.workers.handlers.writes import WRITES
from afterword.workers.index.keyword_feed import KeywordFeed

from .harness import prepare_model


class Pipeline:
    """Each call returns once all that it caused is done. A fault that a worker would log is raised."""

    def __init__(self, home):
        home.create()
        prepare_model()
        self._home, self._settings, self._scrubber = home, load_settings(home), CurrentScrubber(home)
        # A reader notices only the commits of other connections.
        self._db, self._reader = open_database(home.database), open_database(home.database)
        self._receipts, self._posted, self._announced = {}, [], {}

        model, identity = QueryModel(self._settings, _raise), compiled_model(self._settings).identity
        embedder, _ = model.load(identity)
        self._embedder = replace(embedder, encoder=RememberingEncoder(embedder.encoder))
        with transaction(self._db):
            if vectors.current_model(self._db) != identity:
                vectors.switch_model(self._db, identity)
        self._keywords = KeywordFeed(home, self._db, self._receipts.__setitem__, lambda: None)
        self._keywords.verify()
        indexes = Indexes(home, self._reader, _raise)
        self._engine = SearchEngine(self._reader, self._settings, indexes, model, self._scrub)
        self._selector = Selector(self._engine.evidence, self._scrub)
        self._responder = Responder(home, self._settings, self.post, self._announced.__setitem__)
        self._backfill = Backfill(home, StoredLedger(self._db), self._store_raw)
        self._histories = HistoryReader(home, self._settings, lambda place: partial(self._send, place), 1)
        self._judge = cache(lambda: configured_judge(self._settings, self._embedder, _raise, may_fit=True))

    def close(self):
        self._db.close()
        self._reader.close()

    def request(self, wire):
        """Takes an envelope's JSON, and returns that of its reply."""
        envelope = Envelope.from_wire(json.loads(wire))
        if isinstance(envelope.request, Read):
            reply = json.dumps(self._read(envelope))
            self.settle()
            return reply
        self._write(envelope, reply_to := uuid.uuid4().hex)
        self.settle()
        return self._receipts.pop(reply_to)

    def publish(self, items):
        results = self._store_raw(items)
        self.settle()
        return results

    def hook(self, entry):
        """Takes what the hook would send, and returns what it would print."""
        delivery, printed = entry["delivery"].decode(), ""
        agent, call = hook_call_in(entry)
        if call and (reply := self._responder.reply(self._reader, self._selector, call, delivery, math.inf)):
            printed = agent.render(call, reply)
            self._responder.note_printed(delivery)
        self._store(scrub_hook_entry(entry, self._scrubber()))
        self.settle()
        return printed

    def settle(self):
        while self._posted:
            self._write(self._posted.pop(0), None)
        self._backfill.step()
        self._histories.step()
        self._index()
        if schedule.backlog(self._db)[0]:
            do_what_is_due(self._home, self._db, self._new_run)
            self._index()

    # The next four make this the `Neighbours` of a question.

    def post(self, request, caller):
        self._posted.append(Envelope(request, caller))

    def take_announcement(self, call):
        return self._announced.pop(call, None)

    def will_embed(self):
        return True

    def warm_up_prompts(self, scopes):
        pass

    def _read(self, envelope):
        context = ReadContext(
            db=self._reader, engine=self._engine, neighbours=self, **self._context_of(envelope)
        )
        try:
            with transaction(self._reader, write=False):
                return READS.handle(context, envelope.request)
        except AfterwordError as error:
            return failure(error)

    def _write(self, envelope, reply_to):
        try:
            envelope = envelope.scrubbed(self._scrubber())
            context = RequestContext(db=self._db, reply_to=reply_to, **self._context_of(envelope))
            with transaction(self._db):
                reply = WRITES.handle(context, envelope.request)
        except AfterwordError as error:
            reply = failure(error)
        if reply and reply_to:
            with transaction(self._db):
                queue_receipt(self._db, reply_to, reply, urgent=False)

    def _context_of(self, envelope):
        signed = {"role": Role(), "caller": envelope.caller, "key": envelope.key}
        return {"settings": self._settings, "scrubber": self._scrubber(), **signed}

    def _store_raw(self, items):
        return self._store(scrub_items(uuid.uuid4().hex, json.loads(json.dumps([*items])), self._scrubber()))

    def _store(self, scrubbed):
        with transaction(self._db):
            storer = ItemStorer(self._db, writer := ObservationWriter(self._db, urgent=True), None, Role())
            results = Counter(filter(None, storer.store_batch(scrubbed, uuid.uuid4().hex)))
        for event, root in writer.boundaries:
            note_due(self._home, root, event.folder, event.project)
        return results

    def _send(self, location, request):
        """Serves a request of the reader of commits, which runs within `settle`."""
        envelope = Envelope(request, Caller(location=location))
        if isinstance(request, Read):
            return result_in(self._read(envelope), request)
        self._write(envelope, reply_to := uuid.uuid4().hex)
        self._index()
        return result_in(json.loads(self._receipts.pop(reply_to)), request)

    def _index(self):
        while self._keywords.step():
            pass
        for urgent in (True, False):
            while seqs := next_for_embedding(self._db, 200, urgent=urgent, besides=set()):
                with transaction(self._db):
                    for seq, record in records_by_seq(self._db, seqs).items():
                        self._embed(seq, {content_hash(chunk): chunk for chunk in chunks_of(record)})

    def _embed(self, seq, chunks):
        model = self._embedder.identity
        new = list(chunks.keys() - vectors.cached_embeddings(self._db, model, chunks).keys())
        found = self._embedder.documents([chunks[key] for key in new]) if new else []
        fresh = {
            key: vector.astype(vectors.STORED_AS).tobytes() for key, vector in zip(new, found, strict=True)
        }
        vectors.attach_chunks(self._db, model, seq, list(chunks), fresh)

    def _new_run(self, db, as_of):
        return Consolidation(
            db=db,
            settings=self._settings,
            judge=self._judge(),
            embedder=self._embedder,
            as_of=as_of,
            progress=lambda: None,
            attempt=lambda _: nullcontext(0),
            on_fault=_raise,
        )

    def _scrub(self, text):
        return self._scrubber().text(text)


def _raise(fault):
    raise fault if isinstance(fault, Exception) else AssertionError(fault)
