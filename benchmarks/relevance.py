"""The occasions in a replay's log, and the model-made labels of what is relevant at each."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from .stretch_labels import digest

LABELS = Path(__file__).parent / "data" / "serving-labels.tsv"
HELD_OUT = "bcdef"  # an occasion of a replay whose key begins so is scored, and never fitted on
_NAMING_WORDS = 10
_LINE = re.compile(r"^- \[(\w+)[^\]]*\] (.*)", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Occasion:
    """A prompt, or the opening of a file."""

    project: str
    key: str
    channel: str
    setting: str  # what a labeller is shown of it
    prompt: str
    near: list[dict]  # what was weighed, the likeliest first
    served: dict[str, str]  # the words of each line, by its id
    is_held_out: bool

    def pair(self, record: str) -> str:
        """Returns a label's key. A quotation goes by its words, since a commit's id differs in each run."""
        words = self.served.get(record) or next(each["text"] for each in self.near if each["id"] == record)
        return digest(self.key, name_of(record, words))

    def to_label(self, texts: dict[str, str], labels: dict[str, bool]) -> str:
        """Returns the occasion with those of these records that lack a label, or nothing."""
        lines = sorted(
            f"#{key} {text}" for each, text in texts.items() if (key := self.pair(each)) not in labels
        )
        return "\n".join(["=====", self.setting, *lines, ""]) if lines else ""


def name_of(record: str, words: str) -> str:
    is_quotation = words.startswith('"')
    return (
        " ".join(re.findall(r"\w+", words.replace("&lt;", "<"))[:_NAMING_WORDS]) if is_quotation else record
    )


def occasions_in(log: Path) -> list[Occasion]:
    occasions = []
    for entry in map(json.loads, log.read_text().splitlines()):
        channel, lines = "prompt" if "prompt" in entry else "file", dict(_LINE.findall(entry["reply"]))
        ids = [
            record for each in entry["injections"] if each["channel"] == channel for record in each["records"]
        ]
        now = (
            f"PROMPT: {entry['prompt'][:700]}"
            if "prompt" in entry
            else f"OPENS: {', '.join(entry['files'][:3])}"
        )
        if ids or "near" in entry:
            key, is_replay = digest(entry["occasion"]), "project" not in entry and log.stem != "decisions"
            occasions.append(
                Occasion(
                    project=entry.get("project", log.stem),
                    key=key,
                    channel=channel,
                    setting="\n".join(" ".join(part.split()) for part in (f"BEFORE: {entry['before']}", now)),
                    prompt=entry.get("prompt", ""),
                    near=entry.get("near", []),
                    served={record: lines[record] for record in ids},
                    is_held_out=is_replay and key[0] in HELD_OUT,
                )
            )
    return occasions


def read_labels() -> dict[str, bool]:
    rows = (line.split("\t") for line in LABELS.read_text().splitlines() if not line.startswith("#"))
    return {key: label == "1" for key, label in rows}
