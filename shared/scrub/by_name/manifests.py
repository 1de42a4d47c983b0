"""Every value of a Kubernetes Secret, in YAML or JSON, whatever its key is called."""

from collections.abc import Iterator

from ..spans import Span, Text, regex
from ..syntax.values import Value, is_literal

KIND = "secret"

_SAYS_SO = r"""(?:kind["']?: ?["']?Secret|type["']?: ?["']?Opaque)\b|stringData["']?:"""
_LINE = r"^(?:[^\s:=]{1,160}+[:-]\d++[:-]|[ \t]*+\d++[→\t])?(?P<indent>[ \t+-]*+)(?P<content>[^\r\n]*+)"
_DATA = r"""["']?(?:data|stringData|binaryData)["']?:"""
_ENTRY = r"""["']?[\w.-]++["']?:(?:[ \t]++|$)"""
_INLINE_DATA = rf"""(?<![\w.]){_DATA} ?(?:\{{((?:[^{{}}"\n]|"(?:[^"\\\n]|\\.)*+")*+)\}})"""
_INLINE_VALUE = r""": ?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|([^\s,]++))"""
_VALUE = r'"value": ?"([^"\n]{1,400}+)"'
_TYPED_SECRET = rf'{_VALUE},\s*+"type": ?"secret"|"type": ?"secret",\s*+{_VALUE}'
_GENERATOR = r"secretGenerator:.*+(?:\n[ \t-].*+)*+"


class _Object:
    """The keys of one mapping. `kind` may come before or after `data`."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.is_secret = False
        self.values: list[Span] = []


def find_secret_manifests(text: Text) -> Iterator[Span]:
    raw = text.raw
    if not regex(_SAYS_SO).search(raw):
        return
    objects: list[_Object] = []
    enclosing: list[_Object] = []
    owner: _Object | None = None  # whose data is being read
    entry_depth = 0
    for line in regex(_LINE).finditer(raw):
        depth, content = len(line["indent"]), line["content"].rstrip()
        if line["indent"].endswith("---"):
            enclosing, owner = [], None
        if not content or content.startswith("#"):
            continue
        if owner and depth > owner.depth:
            entry_depth = entry_depth or depth
            entry = regex(_ENTRY).match(content) if depth <= entry_depth else None
            owner.values += _value(raw, line.start("content") + (entry.end() if entry else 0), line.end())
            continue
        opens_item = line["indent"].endswith("- ") and len(line["indent"].strip()) == 1
        while enclosing and enclosing[-1].depth >= depth + (not opens_item):
            enclosing.pop()
        if not enclosing or enclosing[-1].depth < depth:
            enclosing.append(_Object(depth))
            objects.append(enclosing[-1])
        current = enclosing[-1]
        current.is_secret |= regex(_SAYS_SO).search(content) is not None
        owner, entry_depth = current if regex(_DATA + r" ?\{?$").match(content) else None, 0
        for data in regex(_INLINE_DATA).finditer(raw, *line.span("content")):
            for value in regex(_INLINE_VALUE).finditer(raw, *data.span(1)):
                current.values += _value(raw, *value.span(value.lastindex or 0))
    yield from (value for each in objects if each.is_secret for value in each.values)


def find_declared_secrets(text: Text) -> Iterator[Span]:
    """Finds what other documents mark as secret: Kustomize's literals, and fields with such a type."""
    raw = text.raw
    for found in regex(_TYPED_SECRET).finditer(raw) if '"secret"' in raw else ():
        yield from _value(raw, *found.span(found.lastindex or 0))
    for generator in regex(_GENERATOR).finditer(raw) if "secretGenerator" in raw else ():
        for literal in regex(r"- [\w.-]++=(.++)").finditer(raw, *generator.span()):
            yield from _value(raw, *literal.span(1))


def _value(text: str, start: int, end: int) -> list[Span]:
    found = regex(r"""(["'])(.*)\1,?\s*$|(.*\S)""").match(text[start:end])
    if not found or not is_literal((value := Value.of(found)).text) or regex(r"[|>][+-]?$").match(value.text):
        return []
    return [Span(start + value.start, start + value.end, KIND)]
