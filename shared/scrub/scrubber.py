"""Applies the rules to a text, a JSON value, an event or a raw payload."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InvalidInput
from ..events import Event, ObservationType, ToolCall
from .assignments import find_assignments
from .commands import find_command_passwords
from .encodings import clean, find_spans
from .key_blocks import find_private_keys
from .literals import is_secret_string
from .names import MAX_NAME, Mention, classify
from .payloads import find_unparsed_leftovers, names_secret_file, summarise
from .private_tags import find_private_spans
from .secret_files import find_contents, find_mixed_contents, find_quoted_lines, is_secret_file
from .shell import Exposure, exposure, find_written_contents
from .spans import MARKER, Rule, Span, Text, marker, mask_markers, redact
from .tokens import SHORTEST_TOKEN, find_tokens
from .web import find_authorization, find_cookies, find_url_credentials

# Where findings overlap, the earlier rule names the marker.
_RULES: tuple[Rule, ...] = (
    find_private_keys,
    find_tokens,
    find_url_credentials,
    find_authorization,
    find_cookies,
    find_command_passwords,
    find_assignments,
    find_quoted_lines,
)
_OUTPUT_RULES: dict[Exposure, tuple[Rule, ...]] = {
    Exposure.NONE: (),
    Exposure.MIXED: (find_mixed_contents,),
    Exposure.WHOLE: (find_contents,),
}
_IDENTIFIERS = ("session", "delivery", "ref", "project", "folder", "transcript", "author", "location")
_CARRY_CONTENTS = (ObservationType.FILE_EDIT, ObservationType.OTHER)  # in their arguments
_MAX_PASSES = 8
_MAX_DEPTH = 100  # levels of a JSON value, well within the recursion limit


class Scrubber:
    """`patterns` are the user's own regexes. Of one with a group named `secret`, only that is replaced."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]

    def text(self, text: str) -> str:
        """The text with each secret replaced by a marker. Scrubbing it again changes nothing."""
        return self._scrub(text)

    def value(self, value: Any) -> Any:
        """A JSON value of the same shape, with its keys and strings scrubbed."""
        return self._value(value, None)

    def identifier(self, value: Any) -> Any:
        """Ids and paths, alone or in a JSON value, lose only what is certainly a token, and stay usable."""
        if isinstance(value, dict):
            return {key: self.identifier(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.identifier(item) for item in value]
        return _without_tokens(value) if isinstance(value, str) else value

    def event(self, event: Event) -> Event:
        identifiers = {
            name: self.identifier(value) for name in _IDENTIFIERS if (value := getattr(event, name))
        }
        return replace(
            event,
            **identifiers,
            text=self._scrub(event.text),
            speaker=event.speaker and self._scrub(event.speaker),
            tool=event.tool and self._tool_call(event.tool),
        )

    def unparsed(self, raw: str) -> str:
        """A payload that is not valid JSON, made safe to keep for diagnosis."""
        raw = clean(raw)
        if names_secret_file(raw):
            return self._scrub(summarise(raw))
        return self._scrub(raw, find_unparsed_leftovers)

    def _scrub(self, text: str, *extra_rules: Rule) -> str:
        whole_text_rules = (find_private_spans, *extra_rules)
        return text and _settle(clean(text), (self._find_custom, *_RULES), whole_text_rules)

    def _find_custom(self, text: Text) -> Iterator[Span]:
        for pattern in self._patterns:
            group = "secret" if "secret" in pattern.groupindex else 0
            yield from (Span(*found.span(group), "custom") for found in pattern.finditer(text.raw))

    def _tool_call(self, call: ToolCall) -> ToolCall:
        scrubbed = self._tool_call_once(call)
        # A marker in the command or a path can change which file rules apply, and a second pass must agree.
        changed = (scrubbed.subject, scrubbed.files) != (call.subject, call.files)
        return self._tool_call_once(scrubbed) if changed else scrubbed

    def _tool_call_once(self, call: ToolCall) -> ToolCall:
        is_command = call.type is ObservationType.COMMAND
        secret = [is_secret_file(clean(path)) for path in call.files]
        exposed = Exposure.NONE
        if is_command:
            exposed = exposure(clean(call.subject))
        elif any(secret):
            exposed = Exposure.WHOLE if all(secret) else Exposure.MIXED
        output_rules = _OUTPUT_RULES[exposed]
        input_rules = () if is_command else output_rules
        subject_rules = (find_written_contents,) if is_command else ()
        return replace(
            call,
            subject=self._scrub(call.subject, *subject_rules),
            purpose=self._scrub(call.purpose),
            files=tuple(map(self._scrub, call.files)),
            arguments=self._scrub(call.arguments, *(input_rules if call.type in _CARRY_CONTENTS else ())),
            before=self._scrub(call.before, *input_rules),
            after=self._scrub(call.after, *input_rules),
            output=self._scrub(call.output, *output_rules),
        )

    def _value(self, value: Any, owner: Mention | None, depth: int = 0) -> Any:
        if depth > _MAX_DEPTH:
            return marker("truncated")
        if isinstance(value, dict):
            return self._mapping(value, owner, depth + 1)
        if isinstance(value, list | tuple):
            return [self._value(item, owner, depth + 1) for item in value]
        if value is None or isinstance(value, bool):
            return value
        scrubbed = self._scrub(value) if isinstance(value, str) else value
        if owner and not MARKER.fullmatch(str(scrubbed)) and is_secret_string(owner, str(scrubbed)):
            return marker(owner.kind)
        return scrubbed

    def _mapping(self, mapping: dict[Any, Any], owner: Mention | None, depth: int) -> dict[Any, Any]:
        label = _as_mention(mapping.get("name", mapping.get("key")))
        scrubbed: dict[Any, Any] = {}
        for key, item in mapping.items():
            name = safe_key = self._scrub(key) if isinstance(key, str) else key
            if name in scrubbed:  # two secrets of one kind, used as keys
                name = f"{safe_key} {len(scrubbed)}"
            inherited = (label or owner) if key == "value" else owner and owner._replace(certain=False)
            scrubbed[name] = self._value(item, _as_mention(key) or inherited, depth)
        return scrubbed


def _without_tokens(identifier: str) -> str:
    identifier = clean(identifier)
    return _settle(identifier, (find_tokens,), ()) if len(identifier) >= SHORTEST_TOKEN else identifier


def _as_mention(key: object) -> Mention | None:
    if not isinstance(key, str) or MARKER.search(key):
        return None
    name = key[-MAX_NAME:]
    if name.lower().endswith(("authorization", "cookie")):
        return Mention(name, 0, 0, "authorization", certain=True)
    secret = classify(name)
    return Mention(name, 0, 0, *secret) if secret else None


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InvalidInput(
            f"The scrub pattern '{pattern}' is not a valid regular expression ({error}). "
            "Correct it in the scrub_patterns setting."
        ) from error


def _settle(text: str, rules: Sequence[Rule], whole_text_rules: Sequence[Rule]) -> str:
    """Redact until nothing changes: a new marker can uncover the secret next to it.

    `whole_text_rules` skip the decoded lines, which lack the context that they depend on.
    """
    for _ in range(_MAX_PASSES):
        masked, spans = mask_markers(text)
        spans += find_spans(masked, whole_text_rules, layers=0)
        spans += find_spans(masked, rules)
        if not spans or (redacted := redact(text, spans)) == text:
            return text
        text = redacted
    return marker("secret")
