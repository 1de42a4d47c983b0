"""Whether Codex will run our hooks. Only the user grants that trust, so this only reads.

Standard library only.
"""

import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")


def why_hooks_do_not_run(config: Path, hooks: Path, handlers: Mapping[str, dict[str, Any]]) -> str:
    """With the remedy, or empty if they run. A damaged file is reported by whatever writes to it."""
    try:
        settings = tomllib.loads(config.read_text(encoding="utf-8-sig")) if config.exists() else {}
        listed = json.loads(hooks.read_bytes())["hooks"]
        states = settings.get("hooks", {}).get("state", {})
        if settings.get("features", {}).get("hooks") is False:
            return f"`features.hooks` in {config} switches off the hooks. Remove it from that file."
        idle = [
            event for event, handler in handlers.items() if not _runs(event, handler, listed[event], states)
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ""
    which = "Afterword's hooks" + ("" if len(idle) == len(handlers) else f" on {', '.join(idle)}")
    remedy = "Start Codex, type /hooks, and trust and enable them."
    return f"Codex does not run {which} until you allow it. {remedy}" if idle else ""


def _runs(event: str, handler: dict[str, Any], groups: list[Any], states: dict[str, Any]) -> bool:
    """Codex keeps a digest of each trusted handler, under its file and its position there."""
    label = _WORD_START.sub("_", event).lower()
    identity = {"event_name": label, "hooks": [handler | {"async": False}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
    positions = tuple(
        f":{label}:{group}:{place}"
        for group, entry in enumerate(groups)
        for place, each in enumerate(entry.get("hooks", []))
        if each == handler
    )
    return any(
        key.endswith(positions) and state.get("trusted_hash") == digest and state.get("enabled", True)
        for key, state in states.items()
    )
