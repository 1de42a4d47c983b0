"""What the pages call things whose own names would tell a reader little."""

from collections.abc import Mapping

from ...producers.agents.registry import AGENTS
from ..history.wording import STANDINGS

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
    "mode": {
        "hybrid": "Words, meaning",
        "keyword": "Words only",
        "vector": "Meaning only",
        "rrf": "Rank fusion",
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


def label(name: str, group: str = "") -> str:
    return LABELS.get(group, {}).get(name) or str(name).replace("_", " ")
