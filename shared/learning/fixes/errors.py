"""Finding the specific errors in a command's output, or in a query that quotes some."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from .messages import ErrorMessage

MAX_ERRORS = 24
MAX_SIGNATURES = 64
MESSAGE_CHARS = 400


class ErrorForm(IntEnum):
    """The ways in which an error is reported, from the one that says most."""

    EXCEPTION = 0
    DIAGNOSTIC = 1  # a compiler's or a linter's, or any line labelled as an error
    ASSERTION = 2
    PLAIN = 3  # only its wording says that it is an error
    TEST = 4  # the name of a failing test


@dataclass(frozen=True, kw_only=True)
class Error:
    form: ErrorForm
    line: str  # as seen
    message: str
    label: str = ""  # the exception's class
    rule: str = ""  # the linter's rule
    file: str = ""
    source: str = ""  # the line of code that the tool showed with it

    def signatures(self, *, open_ended: bool = False) -> list[str]:
        """Returns the error's signatures, most specific first.

        With `open_ended`, other text may follow the message, so each of its beginnings counts too.
        """
        if self.form is ErrorForm.TEST:
            return [f"failing test {' '.join(ErrorMessage(self.message).words)}"]
        whole = ErrorMessage(self.message)
        readings = [(whole, self.label), (whole, "")] if self.label else [(whole, "")]
        if phrase := _PHRASE.search(self.message, 1):
            readings.append((ErrorMessage(self.message[phrase.start() :]), ""))
        found = [message.signature(label=label) for message, label in readings]
        found.append(self.rule and f"lint rule {self.rule}")
        if open_ended:
            for message, label in readings:
                lengths = range(len(message.words) - 1, 0, -1)
                found += [message.signature(length, label=label) for length in lengths]
        return [each for each in dict.fromkeys(found) if each]


_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_SEVERITY = r"(?:fatal )?(?:error|Error|ERROR)(?: ?\[[\w/-]{1,40}\]| [A-Z]{1,4}\d{3,5}| \d{4} \(\w{5}\))?"
_START = re.compile(
    r"(?<![\w./\\:@~-])(?:"
    r"(?P<file>(?:[A-Z]:)?[\w./\\@~+-]{1,300}\.[a-zA-Z]{1,6})"
    r"(?:(?P<column>:\d+:\d+(?::| -)|\(\d+,\d+\):|:\[\d+,\d+\])|:\d+:) "
    rf"(?P<severity>{_SEVERITY}: |(?:warning|note|help): )?"
    r"|(?P<exception>(?:\w{1,40}(?:\.|::)){0,8}[A-Z]\w{0,60}(?:Error|Exception)"
    r"|(?:[a-z]\w{0,40}\.){1,8}(?:errors?|exceptions?|exc)\.[A-Z]\w{2,60})(?: \[\w{1,50}\])?: "
    r"|(?:--- FAIL: |FAILED [\w./\\-]{1,300}::|(?:FAIL|ERROR): (?=test))(?P<test>[\w:.]{1,200})"
    r"|test (?P<cargo_test>[\w:]{1,200}) \.\.\. FAILED"
    r"|(?:● (?!Console|Test suite)|rspec \S{1,300} # )(?P<described_test>)"
    r"|panic: (?:runtime error: )?|(?P<eslint>\d+:\d+ +error +)"
    r"|(?P<ruff>^(?=[A-Z]{1,4}\d{3,4} [\[`A-Z]))"
    rf"|(?:{_SEVERITY}|fatal|FATAL|Error response from daemon|^E):\s"
    r'|npm (?:ERR!|error) |\[ERROR\] |ERROR (?!task failed|Run with)|level=(?:error|fatal) msg="'
    r"|panicked at \S{1,300} "
    r")"
)
# Wordings that no one uses but a tool.
_PHRASE = re.compile(
    r"\b(?:undefined(?:: | \(type | reference to | method | local variable )"
    r"|no module named |command not found"
    r"|cannot find (?:module|name|package|symbol|crate) ?|cannot (?:import name|read propert|load such file)"
    r"|(?:not enough|too many) arguments in |declared and not used|no required module provides "
    r"|missing go\.sum entry|could not find a version |no matching distribution |no rule to make target "
    r"|cannot connect to the docker |address already in use|invalid memory address |import cycle not allowed"
    r"|no such (?:table|column): |unable to resolve dependency |undefined symbols? |unresolved import "
    r"|(?-i:E(?:CONN[A-Z]+|ADDR[A-Z]+|ACCES|RESOLVE|MFILE|NOSPC|NOTFOUND|PERM)\b))",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"\b(?:^error \w+ed|can ?not|can't|could ?n[o']t|failed|unable to|no such"
    r"|not (?:found|allowed|supported|set|defined)"
    r"|(?:is|are|does|must|has) not?|unknown|unrecognized|unexpected|invalid|illegal|undefined|missing|denied"
    r"|refused|rejected|unsupported|already (?:exists|in use)|violates|exclude all|requires|out of date"
    r"|needed|no matches found|parse error|expired|exceeded|locked|mismatch|incompatible|unauthorized)\b",
    re.IGNORECASE,
)
_MACHINE_MADE = re.compile(r"""\S: \S|(?<!\w)['"`‘][^'"`’]{1,120}['"`’]|\w \((?:[a-z]+|[A-Z]\w+)\)$""")
_SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|our)\b")
_EXPECTATION = re.compile(r"\b(?:want|expected|got|should|failed|error|not|mismatch)\b", re.IGNORECASE)
_HARMLESS = re.compile(
    r"\s*(?:[-+#>]|//|\$ |=== |ok\s|at |from |hint:|usage:|note:|help:|\W{0,2}warn"
    r"|[\d/: .TZ-]{8,30}(?:INFO|WARN|DEBUG))"
    r"|.*(?:[{;,]$| := |\b(?:t|fmt|errors|log|console)\.\w+\()",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^\s*(?:(?:how|why|what|i|we|i'm|help|getting|seeing|got|fix|any)\b.{0,60}?"
    r"(?:\b(?:fix|solve|resolve|get|getting|got|see|seeing|causes?|with|says?|hit)\b|:)"
    r"(?: (?:this|the|an?) error)?|fix|getting|seeing|got):? |^\[[\w:.-]{1,40}\] |^E {2,}",
    re.IGNORECASE,
)
_NO_COMMAND = re.compile(
    r"(?<![\w./-])(?:(?:zsh|\(eval\))[:\d]*: command not found: (?P<after>[\w./-]{1,80})"
    r"|(?P<before>[\w./-]{1,80}): command not found|sh: \d+: (?P<dash>[\w./-]{1,80}): not found)"
)
_GUTTER = re.compile(r"^\[[\w:.-]{1,40}\] |^ {0,8}(?:\d* {0,4}\||--> .*)")
_LOOKS_LOCATED = re.compile(r"\S+[:(]\d+[:,]|\d+ issues?|FAIL|Found \d|\d+:\d+ ")
_SHELL_PREFIX = re.compile(r"^(?:\S+: line \d+|\(eval\):\d+|(?:/\S+/)?-?(?:ba|z)?sh(?::? ?\d+)?): ")
_CONTINUED = re.compile(
    r"(panicked at \S{1,300})\n|(cannot find symbol)\n(?:.{0,300}\n){0,2}.{0,12}symbol: +"
)
_END = re.compile(r"\?(?:\s|$)|\s+at \S{1,200} ?\(\S{0,300}:\d|\s+Require stack:| --> |\s\^")
_LINTER = (
    r"(?:\w{2,16}(?:check|lint|assign|const|critic|sec|vet|ctx|err|param|idx|cyclo|fmt|testing)"
    r"|dupl|revive|exhaustive|ireturn|forbidigo|misspell|tparallel)\)"
)
_LINTER_NAMED = re.compile(rf" \({_LINTER}")
# Any word in brackets that ends a located message is a linter's name; a known one needs no more proof.
_RULE_AFTER = re.compile(rf" \((?={_LINTER}|\w{{3,25}}\)(?:$| ?\t| \d+ issues?:))(?P<rule>[a-z][a-z0-9_]+)\)")
_RULE_OF_ESLINT = re.compile(r"\s+(?P<rule>@?[a-z]+(?:[/-][a-z]+)+|semi|quotes|eqeqeq|indent|curly)$")
_RULE_BEFORE = re.compile(r"(?:[CWE]: (?:\[\w+\] )?)?(?P<rule>[A-Z]{1,4}\d{3,4}|[A-Z]\w+/\w+):? ")
_SUB_RULE = re.compile(r"[a-zA-Z][\w-]{2,40}(?=: )")
_CODE_AFTER = re.compile(r"\s+\[[\w=-]{3,50}\]$")
_RUBY_CLASS = re.compile(r"(?:.{0,300}:in [`'][^']{0,80}': )?(.*) \((?:\w+::)*(\w+Error)\)$")
_NOT_STYLE = ("typecheck", "f821", "e999", "no-undef")  # broken code, though a linter reports it


def signatures(text: str) -> list[str]:
    """Returns the signatures of the errors in `text`, most specific first.

    A signature is an error's wording without its paths, numbers and ids, so it is the same when it recurs.
    """
    errors = errors_in(text)
    one_line = "\n" not in text.strip()
    found = [each for error in errors for each in error.signatures()]
    found += [
        each
        for error in errors
        if one_line or "?" in error.line
        for each in error.signatures(open_ended=True)
    ]
    return list(dict.fromkeys(found))[:MAX_SIGNATURES]


def errors_in(text: str) -> list[Error]:
    """Returns the distinct errors that have a signature, the most telling first."""
    if "\n" in text:
        text = _CONTINUED.sub(lambda match: f"{match[1] or match[2]} ", text)
    lines = _COLOUR.sub("", text).splitlines()
    found: dict[ErrorForm, dict[str, Error]] = {}
    for at, line in enumerate(lines):
        for error in _errors_on(line.rstrip(), _source_in(lines[at + 1 : at + 4])):
            alike = found.setdefault(error.form, {})
            if len(alike) < MAX_ERRORS and (marks := error.signatures()):
                alike.setdefault(marks[0], error)
    return [error for form in sorted(found) for error in found[form].values()][:MAX_ERRORS]


def _source_in(following: list[str]) -> str:
    for line in following:
        if code := _GUTTER.sub("", line[:MESSAGE_CHARS]).strip():
            return "" if _LOOKS_LOCATED.match(code) else code
    return ""


def _errors_on(line: str, source: str) -> Iterator[Error]:
    if "not found" in line and (absent := _NO_COMMAND.search(line)):
        message = f"command not found: {absent['after'] or absent['before'] or absent['dash']}"
        yield Error(form=ErrorForm.DIAGNOSTIC, line=line.strip()[:MESSAGE_CHARS], message=message)
        return
    starts = list(_START.finditer(line))
    if not starts:
        if error := _unlabelled(line.strip()[:MESSAGE_CHARS]):
            yield error
        return
    for at, start in enumerate(starts):
        # A line that holds several errors was squeezed together, or wraps one error in another.
        end = starts[at + 1].start() if at + 1 < len(starts) else len(line)
        message = _until_end(line[start.end() : min(end, start.end() + MESSAGE_CHARS)])
        seen = line if len(line) <= MESSAGE_CHARS else line[start.start() : start.start() + MESSAGE_CHARS]
        if error := _labelled(start, message, seen.strip(), source):
            yield error


def _labelled(start: re.Match[str], message: str, line: str, source: str) -> Error | None:
    if test := start["test"] or start["cargo_test"] or (start["described_test"] is not None and message):
        return Error(form=ErrorForm.TEST, line=line, message=re.split(r"::|\.(?=test)", test)[-1])
    if exception := start["exception"]:
        label = re.split(r"[.:]", exception)[-1].lower()
        form = ErrorForm.ASSERTION if "assert" in label else ErrorForm.EXCEPTION
        return Error(form=form, line=line, message=message, label=label)
    file, severity = start["file"] or "", start["severity"] or ""
    if severity.startswith(("warning", "note", "help")) or message.startswith(": #"):
        return None
    if file and message.count("`") % 2 and "'" not in message and len(message) < MESSAGE_CHARS // 4:
        return None  # the start of a message that quotes several lines
    is_logged = start.string[:1].isspace() or not _RULE_AFTER.search(message)
    if file and not start["column"] and not severity and is_logged:
        if "test" in file.lower() and _EXPECTATION.search(message):
            return Error(form=ErrorForm.ASSERTION, line=line, message=message, file=file)
        return _unlabelled(message)
    if start[0].startswith("panic"):
        return Error(form=ErrorForm.EXCEPTION, line=line, message=message)
    message, rule = _without_rule(message, start)
    return Error(form=ErrorForm.DIAGNOSTIC, line=line, message=message, rule=rule, file=file, source=source)


def _unlabelled(line: str) -> Error | None:
    if line.endswith("Error)") and (ruby := _RUBY_CLASS.match(line)):
        return Error(form=ErrorForm.EXCEPTION, line=line, message=ruby[1], label=ruby[2].lower())
    if _LINTER_NAMED.search(line) and not _HARMLESS.match(line) and (tag := _RULE_AFTER.search(line)):
        message, rule = _tagged(_LEAD_IN.sub("", line[: tag.start()]), tag["rule"])
        return Error(form=ErrorForm.PLAIN, line=line, message=message, rule=rule)
    phrase = _PHRASE.search(line)
    if not (phrase or (_MACHINE_MADE.search(line) and _COMPLAINT.search(line))) or _HARMLESS.match(line):
        return None
    message = _RULE_AFTER.split(_until_end(_SHELL_PREFIX.sub("", _LEAD_IN.sub("", line))))[0]
    if not phrase and _SPEAKER.search(_COMPLAINT.split(message)[0]):
        return None
    return Error(form=ErrorForm.PLAIN, line=line, message=message)


def _without_rule(message: str, start: re.Match[str]) -> tuple[str, str]:
    if start["file"] and not start["severity"] and (tag := _RULE_AFTER.search(message)):
        return _tagged(message[: tag.start()], tag["rule"])
    rule = ""
    if start["eslint"] and (tag := _RULE_OF_ESLINT.search(message)):
        message, rule = message[: tag.start()], tag["rule"]
    elif (start["file"] or start["ruff"] is not None) and (tag := _RULE_BEFORE.match(message)):
        message, rule = message[tag.end() :], tag["rule"].lower()
    return _CODE_AFTER.sub("", message), "" if rule in _NOT_STYLE else rule


def _tagged(message: str, linter: str) -> tuple[str, str]:
    """Returns the message and its rule. A linter with many rules names the rule as its message begins."""
    part = _SUB_RULE.match(message)
    return message, "" if linter in _NOT_STYLE else f"{linter} {part[0].lower()}" if part else linter


def _until_end(message: str) -> str:
    return _END.split(message, maxsplit=1)[0].strip()
