"""What the pages call things whose own names would tell a reader little."""

import re
from collections.abc import Mapping

from ...producers.agents.registry import AGENTS
from ...shared.model.injections import CAPTURE, SWITCHES
from ...shared.protocol.feedback import PauseInForce
from ..history.wording import STANDINGS

KIND_NOUNS = {"observation": "event", "episode": "summary", "memory": "memory", "document": "section"}
_JUDGED = re.compile(r"judged (0\.\d+|1\.0+)")
_KINDS = {"episode": "session summary", "session": "session summary", "observation": "any event"}

LABELS: dict[str, Mapping[str, str]] = {
    "agent": {name: agent.title for name, agent in AGENTS.items()},
    "channel": {
        "start": "at the start",
        "subagent": "for a subagent",
        "prompt": "with a prompt",
        "tool": "on a trigger",
        "file": "when a file was opened",
        "failure": "after a failure",
        "guard": "by a guard",
        "reminder": "as a reminder",
        "ask": "as a request to the agent",
        "mcp": "on request",
    },
    "kind": _KINDS | {"memory": "any memory"},
    "type": _KINDS,
    "mode": {
        "hybrid": "Words, meaning",
        "keyword": "Words only",
        "vector": "Meaning only",
        "rrf": "Rank fusion",
    },
    "other": {  # how the other record of an entry in the audit trail took part
        "created": "from",
        "superseded": "by",
        "archived": "because of",
        "reinforced": "by",
        "replaced": "it replaced",
        "inherited": "from",
        "flagged": "namely",
    },
    "origin": {
        "saved": "You saved it",
        "stated": "You said it",
        "agent": "The agent said it",
        "shared": "A teammate shared it",
        "observed": "Seen in commands",
    },
    "rating": {
        "cited": "quoted",
        "shaped": "changed what was done",
        "ignored": "made no difference",
        "overlooked": "should have been used",
    },
    "review": {
        "contradiction": "Which is true? These may contradict each other.",
        "stale": "Is this still true? The files and symbols that it names are gone.",
        "borderline": "Is this worth remembering?",
    },
    "standing": STANDINGS,
    "signal": {  # one that has no label here is shown by its name
        "keywords": "Matching words",
        "all_words": "Has all of the words",
        "meaning": "Close in meaning",
        "nearby_words": "Words in nearby turns",
        "nearby_meaning": "Meaning of nearby turns",
        "answers": "Answers a matching question",
        "session_best": "Its session's best match",
        "session_meaning": "Its session's meaning",
        "session_words": "Its session's words",
        "session_edits": "Its session's edits",
        "graph": "Linked to other results",
        "speaker": "Said by who you named",
        "period": "Near the time you named",
        "opening": "Opens its session",
        "length": "Long enough to say much",
        "variety": "Like a better result",
        "its_source": "Its source matches",
        "error_signature": "Fixes this very error",
        "error_kind": "Fixes the same kind of error",
        "episode": "Only sums up a session",
        "faded": "Long unused",
        "stale": "Its files are gone",
        "ratings": "Its ratings",
        "cross_encoder": "The reranker",
    },
}


def label(name: str, group: str = "", otherwise: str = "") -> str:
    return LABELS.get(group, {}).get(name) or otherwise or str(name).replace("_", " ")


def in_words(cause: str) -> str:
    """Returns a cause of the audit trail with any score of the judge's spelled out."""
    return _JUDGED.sub(lambda score: f"judged {float(score[1]):.0%} likely to be worth keeping", cause)


def grouped_pauses(pauses: list[PauseInForce]) -> list[tuple[tuple[str | None, float | None], list[str]]]:
    """Returns what is paused, by where and until when."""
    groups: dict[tuple[str | None, float | None], list[str]] = {}
    for each in pauses:
        groups.setdefault((each.project, each.until), []).append(each.what)
    return list(groups.items())


def what_is_paused(paused: list[str]) -> str:
    channels = [label(each, "channel") for each in paused if each != CAPTURE]
    injected = "injected" + ("" if len(channels) == len(SWITCHES) else f" {' or '.join(channels)}")
    return (
        f"Paused: nothing is {' or '.join(['captured'] * (CAPTURE in paused) + [injected] * bool(channels))}"
    )
