"""Applies the rules to a text, a JSON value, an event or a raw payload."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ..model.errors import InvalidInput
from ..model.events import Event, ToolCall
from . import context
from .by_command.programs import find_command_passwords
from .by_command.secret_files import find_quoted_lines
from .by_name.literals import is_secret_string
from .by_name.names import MAX_NAME, Mention, classify
from .by_shape.key_blocks import find_private_keys
from .by_shape.private_tags import find_private_spans
from .by_shape.tokens import find_tokens, may_hold_token
from .by_shape.web import find_authorization, find_cookies, find_url_credentials
from .calls import rules_for
from .encodings import clean, find_spans
from .payloads import find_unparsed_leftovers, names_secret_file, summarise
from .recurrences import Recurrences
from .spans import MARKER, SHORTEST_TOKEN, Rule, Span, Text, marker, mask_markers, redact
from .words.identifiers import word_set

# Where findings overlap, the earlier rule names the marker, unless it only says "secret".
_RULES: tuple[Rule, ...] = (
    find_private_keys,
    find_tokens,
    find_url_credentials,
    find_authorization,
    find_cookies,
    find_command_passwords,
    context.find_in_any_text,
    find_quoted_lines,
    context.find_password_like,
)
# These depend on lines that the decoding of escapes leaves out.
_WHOLE_TEXT_RULES: tuple[Rule, ...] = (find_private_spans, context.find_in_terminal)
_MESSAGE_RULES: tuple[Rule, ...] = (context.find_in_words, context.find_random_in_message)
_IDENTIFIERS = word_set("session delivery ref project folder origin transcript author location")
_ENCODED_LAYERS = 2  # a token in base64, in a file in base64
_MAX_PASSES = 8
_PATHS_REMEMBERED = 10_000  # a session or a history names the same files again and again
_MAX_DEPTH = 100  # levels of a JSON value, well within the recursion limit


class Scrubber:
    """Replaces secrets, and what the user's `patterns` match: all of it, or its group named `secret`."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._plain_rules = (self._find_custom, *_RULES) if patterns else _RULES
        self._rules = (*self._plain_rules, self._find_encoded)
        self._path = lru_cache(maxsize=_PATHS_REMEMBERED)(self._scrub)

    def text(self, text: str) -> str:
        """Returns the text with each secret replaced by a marker. Scrubbing it again changes nothing.

        A random string goes only if the text itself gives it away, since this may be a stored record, a
        query or a log line, which has lost whatever explained its hashes and ids.
        """
        return self._scrub(text)

    def message(self, text: str) -> str:
        """Scrubs what a person or an agent wrote, where a random string must be explained to stay."""
        return self._scrub(text, *_MESSAGE_RULES)

    def path(self, path: str) -> str:
        """Scrubs a file's path as any text."""
        return self._path(path)

    def value(self, value: Any) -> Any:
        """Returns a JSON value of the same shape, with its keys and strings scrubbed."""
        return self._value(value, None)

    def identifier(self, value: Any) -> Any:
        """Scrubs ids and paths, alone or in a JSON value. They lose only sure tokens, and stay usable."""
        if isinstance(value, str):
            return _without_tokens(value)
        if isinstance(value, dict):
            return {key: self.identifier(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.identifier(item) for item in value]
        return value

    def event(self, event: Event) -> Event:
        ids = {name: self.identifier(value) for name in _IDENTIFIERS if (value := getattr(event, name))}
        fields: dict[str, Any] = ids | {
            "text": self.message(event.text),
            "speaker": event.speaker and self._scrub(event.speaker),
            "branch": event.branch and self._path(event.branch),
            "tool": event.tool and self._tool_call(event.tool),
        }
        return event if fields.items() <= vars(event).items() else replace(event, **fields)

    def unparsed(self, raw: str) -> str:
        """Returns a payload that is not valid JSON, made safe to keep for diagnosis."""
        raw = clean(raw)
        if names_secret_file(raw):
            return self._scrub(summarise(raw))
        return self._scrub(raw, find_unparsed_leftovers, *_MESSAGE_RULES)

    def _scrub(self, text: str, *extra_rules: Rule) -> str:
        return self._together([(text, extra_rules)])[0] if text else text

    def _together(self, parts: Sequence[tuple[str, Sequence[Rule]]]) -> list[str]:
        """Scrubs each text with its own extra rules. A secret found in one goes from all of them."""
        found = Recurrences()
        texts = [
            text and _settle(clean(text), self._rules, (*_WHOLE_TEXT_RULES, *extra), found)
            for text, extra in parts
        ]
        for position, (_, extra) in enumerate(parts if found else ()):
            if found.occur_in(texts[position]):
                rules = (*_WHOLE_TEXT_RULES, *extra, found.find)
                texts[position] = _settle(texts[position], self._rules, rules, Recurrences())
        return texts

    def _find_custom(self, text: Text) -> Iterator[Span]:
        for pattern in self._patterns:
            group = "secret" if "secret" in pattern.groupindex else 0
            yield from (Span(*found.span(group), "custom") for found in pattern.finditer(text.raw))

    def _find_encoded(self, text: Text, layers: int = _ENCODED_LAYERS) -> Iterator[Span]:
        def kind_in(decoded: str) -> str | None:
            inner = (partial(self._find_encoded, layers=layers - 1),) if layers > 1 else ()
            rules = (*self._plain_rules, find_private_spans, *inner)
            spans = find_spans(mask_markers(decoded)[0], rules, layers=1)
            return next((span.kind for span in spans if span.start < span.end), None)

        return context.find_in_encodings(text, kind_in)

    def _tool_call(self, call: ToolCall) -> ToolCall:
        # A marker in what was asked can change which rules apply to the rest, and a second pass must agree.
        for _ in range(_MAX_PASSES):
            asked, call = call, self._tool_call_once(call)
            if (call.subject, call.files, call.arguments) == (asked.subject, asked.files, asked.arguments):
                break
        return call

    def _tool_call_once(self, call: ToolCall) -> ToolCall:
        rules = rules_for(call)
        texts = self._together([(getattr(call, field), extra) for field, extra in rules.items()])
        fields: dict[str, Any] = dict(zip(rules, texts, strict=True))
        fields["files"] = tuple(map(self._path, call.files))
        return call if fields.items() <= vars(call).items() else replace(call, **fields)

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


@lru_cache(maxsize=256)  # every event of a session has the same ids
def _without_tokens(identifier: str) -> str:
    identifier = clean(identifier)
    if len(identifier) < SHORTEST_TOKEN or not may_hold_token(identifier):
        return identifier
    return _settle(identifier, (find_tokens,), (), Recurrences())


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


def _settle(text: str, rules: Sequence[Rule], whole_text_rules: Sequence[Rule], found: Recurrences) -> str:
    """Redacts until nothing changes, since a new marker can uncover the secret next to it."""
    for _ in range(_MAX_PASSES):
        masked, spans = mask_markers(text)
        spans += find_spans(masked, rules, whole_text_rules)
        if not spans or (redacted := redact(text, spans)) == text:
            return text
        found.note(masked, spans)
        text = redacted
    return marker("secret")
