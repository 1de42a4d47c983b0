"""The index worker's dealings with the embed pool: offering chunks, and committing their vectors."""

import json
import time
import uuid
from dataclasses import dataclass, field

from ...shared import bus
from ...shared.bus.health import ModelState, live_heartbeats, model_report
from ...shared.embedding.chunks import chunks_of, content_hash
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.store import vectors
from ...shared.store.database import transaction
from ...shared.store.queues import next_for_embedding, queue_candidates_without_vectors
from ...shared.store.records import records_by_seq
from ..base.pool import enqueue, queue_of
from ..base.runtime import Runtime

BATCH_CHUNKS = 96  # a second or two of work: the longest that a live event waits behind an import
BATCHES_PER_WORKER = 3
RECORDS_AT_ONCE = 200
LOST_AFTER_SECONDS = 6
_BATCH_SECONDS = 3600


@dataclass
class Batch:
    urgent: bool
    records: dict[int, list[bytes]] = field(default_factory=dict)  # each record's chunks, by hash
    chunks: dict[bytes, str] = field(default_factory=dict)  # those that are not cached
    seen_at: float = field(default_factory=time.monotonic)


class VectorFeed:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._redis, self._db = runtime, runtime.redis, runtime.db
        self._capacity = BATCHES_PER_WORKER
        self._offered: dict[str, Batch] = {}
        with transaction(self._db):
            queue_candidates_without_vectors(self._db)

    def step(self, *, urgent_only: bool) -> bool:
        """Commits and offers what it can, and tells whether more can be done without the embed pool."""
        report = model_report(self._redis)
        if not report or report.state != ModelState.READY or not (model := report.identity):
            return False
        if model != vectors.current_model(self._db):
            with transaction(self._db):
                vectors.switch_model(self._db, model)
            self._offered.clear()
        self._collect(model)
        pool = [beat for beat in live_heartbeats(self._redis) if beat.stage == Stage.EMBED]
        self._capacity = BATCHES_PER_WORKER * max(1, sum(not beat.preparing for beat in pool))
        self._give_up_on_lost({beat.job for beat in pool})
        if urgent_only:
            self._note_progress()  # held back, not stalled
        return any([self._offer(model, urgent=True), not urgent_only and self._offer(model, urgent=False)])

    def _note_progress(self) -> None:
        self._runtime.note_progress(Stage.EMBED)

    def _collect(self, model: str) -> None:
        for entry_id, result in bus.entries(self._redis.xrange(keys.VECTORS)):
            batch = self._offered.pop(result["batch"].decode(), None)
            if batch and result["model"].decode() == model:
                width = len(result["vectors"]) // len(batch.chunks)
                fresh = {
                    key: result["vectors"][n * width : (n + 1) * width] for n, key in enumerate(batch.chunks)
                }
                self._attach(model, batch.records, fresh, urgent=batch.urgent)
            self._redis.xdel(keys.VECTORS, entry_id)

    def _attach(
        self, model: str, records: dict[int, list[bytes]], fresh: dict[bytes, bytes], *, urgent: bool
    ) -> None:
        with transaction(self._db):
            for seq, hashes in records.items():
                vectors.attach_chunks(self._db, model, seq, hashes, fresh)
        self._note_progress()  # vectors from the cache count too
        if urgent:  # whoever wrote one of them may be waiting to search
            written = [each.id for each in records_by_seq(self._db, list(records)).values()]
            bus.signal(self._redis, map(keys.embedded, written))

    def _give_up_on_lost(self, held: set[str | None]) -> None:
        """Forgets each batch that has for a while been neither queued nor in a live worker's hands."""
        if not self._offered:
            return
        held.update(queue_of(self._redis, Stage.EMBED).job_ids)
        for name, batch in list(self._offered.items()):
            if name in held:
                batch.seen_at = time.monotonic()
            elif time.monotonic() - batch.seen_at > LOST_AFTER_SECONDS:
                del self._offered[name]

    def _offer(self, model: str, *, urgent: bool) -> bool:
        if sum(batch.urgent == urgent for batch in self._offered.values()) >= self._capacity:
            return False
        offered = {seq for batch in self._offered.values() for seq in batch.records}
        seqs = next_for_embedding(self._db, RECORDS_AT_ONCE, urgent=urgent, besides=offered)
        batch, complete = Batch(urgent), {}
        for seq, record in records_by_seq(self._db, seqs).items():
            chunks = {content_hash(chunk): chunk for chunk in chunks_of(record)}
            cached = vectors.cached_embeddings(self._db, model, chunks)
            if len(cached) == len(chunks):
                complete[seq] = list(chunks)
                continue
            batch.records[seq] = list(chunks)
            batch.chunks |= {key: chunk for key, chunk in chunks.items() if key not in cached}
            if len(batch.chunks) >= BATCH_CHUNKS:
                break
        if complete:
            self._attach(model, complete, {}, urgent=urgent)
        if batch.chunks:
            name = uuid.uuid4().hex
            self._redis.set(
                keys.embed_batch(name), json.dumps(list(batch.chunks.values())), ex=_BATCH_SECONDS
            )
            enqueue(self._redis, Stage.EMBED, [name], job_id=name, at_front=urgent)
            self._offered[name] = batch
        return len(seqs) == RECORDS_AT_ONCE or len(complete) + len(batch.records) < len(seqs)
