"""Every Redis key, and what it holds."""

from enum import StrEnum


class Form(StrEnum):
    """What an entry of the events, hooks or reads stream holds in its `payload`."""

    HOOK = "hook"  # an agent's raw bytes; with `agent`, `time`, `project` and `folder`
    EVENTS = "events"  # a JSON list of events; with `reply`, `urgent`, and `more` if an import goes on
    REQUEST = "write"  # JSON: a request in its envelope; with `reply` and `deadline`
    RELAYED = "relayed"  # JSON: a hook's scrubbed call, from a relay; with `deadline`
    PRINTED = "printed"  # none: a hook has passed on the reply to its `delivery`, in time


# Stream of all that is to be stored. An entry stays pending until its records are committed, then is deleted.
EVENTS = "afterword:events"  # producers/hook.py repeats it
# Hash: entry id to its scrubbed form, between the scrub and dedup pools. On a private Redis it also holds
# the texts as which milder rules may have stored an imported message.
SCRUBBED = "afterword:scrubbed"
# Hash: an entry id, or a step of consolidation, to the times that work on it began and never ended.
ATTEMPTS = "afterword:attempts"
# Stream of the hooks' payloads, for the query worker. No search or page is ever ahead of one.
HOOKS = "afterword:requests"  # producers/hook.py repeats it
# Stream of the clients' questions for the query worker.
READS = "afterword:reads"
# The milliseconds that a hook waits for a reply, in four bytes. Expires unless the query worker runs.
SERVING = "afterword:serving"  # producers/hook.py repeats it
# The consumer group on the events stream.
GROUP = "afterword"
# Stream of vectors on their way from the embed pool to the index worker.
VECTORS = "afterword:vectors"
# List: wakes the intake's reader of transcripts.
CATCH_UP = "afterword:catch-up"
# List: wakes the intake's reader of commits.
HISTORY_DUE = "afterword:history-due"
# Flag: the query worker could not read an index.
INDEX_DAMAGED = "afterword:index-damaged"
# A batch whose name begins so is answered on a list under its reply key, and not on VECTORS.
ASKED_BATCH = "asked-"
# JSON: the model's state, from the embed pool or, if Redis is shared, from the query worker.
MODEL = "afterword:model"
# Random bytes, set by the first worker to connect, by which workers notice that Redis was restarted.
REDIS_RUN = "afterword:run"
# Hash: one JSON heartbeat for each process.
HEARTBEATS = "afterword:heartbeats"
# Hash: stage to the time when it last finished something.
PROGRESS = "afterword:progress"
# Hash: counts and timings since Redis began.
MEASURES = "afterword:measures"
# Hash: an author to their pauses, as JSON, if Redis is shared.
PAUSES = "afterword:pauses"
# Hash: the names, folders and remotes of a team's projects as JSON, and its `version`, if Redis is shared.
PROJECTS = "afterword:projects"
# JSON: the machine that keeps the store, if Redis is shared.
STORE = "afterword:store"
# Flag that expires unless the intake runs as it should. A hook that finds it missing starts the stack.
ALIVE = "afterword:alive"  # producers/hook.py repeats it


def reply(request: str) -> str:
    """Stream with the one answer to a request or write. Expires."""
    return f"afterword:reply:{request}"


def awaited(delivery: str, deadline: float) -> dict[str, object]:
    """Returns the fields of an entry whose sender waits for the reply, and is gone after the deadline."""
    return {"delivery": delivery, "reply": reply(delivery), "deadline": deadline}


def embedded(record_id: str) -> str:
    """Stream that gains an entry when a record that was just written has its vectors. Expires."""
    return f"afterword:embedded:{record_id}"


def caller(call: str) -> str:
    """JSON: the agent and session that are making this call of an MCP tool. Expires."""
    return f"afterword:caller:{call}"


def embed_batch(batch: str) -> str:
    """JSON: scrubbed chunks waiting for the embed pool. Expires."""
    return f"afterword:embed:{batch}"
