"""Finding the errors in a command's output by what any tool gives them: a place, a severity, a code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from .messages import ErrorMessage

MAX_ERRORS = 24
MESSAGE_CHARS = 400
BLOCK_LINES = 14


class ErrorForm(IntEnum):
    """The ways in which an error is reported, from the one that says most."""

    EXCEPTION = 0
    DIAGNOSTIC = 1  # a compiler's or a linter's, or any line labelled as an error
    ASSERTION = 2
    PLAIN = 3  # only its wording says that it is an error
    TEST = 4  # the name of a failing test, which is no cause
    POSITION = 5  # only its place at an end of a failure's output speaks for it


@dataclass(frozen=True, kw_only=True)
class Error:
    form: ErrorForm
    line: str  # as seen
    message: str
    label: str = ""  # the exception's class
    code: str = ""  # the compiler's, or the test in which an assertion failed
    rule: str = ""  # the linter's
    file: str = ""
    block: str = ""  # the lines that follow it, which may show its source or give advice

    @cached_property
    def wording(self) -> ErrorMessage:
        return ErrorMessage(self.message)

    def signatures(self, *, open_ended: bool = False) -> list[str]:
        """Returns the signatures of this very error. With `open_ended`, other text may follow its message."""
        if self.form is ErrorForm.TEST or (self.form is ErrorForm.ASSERTION and not self.code):
            return []
        if self.form is ErrorForm.ASSERTION:  # the same test with other values has another cause
            values = [each for each in re.findall(r"\b\d[\d.]*\b", self.message) if len(each) < 8]
            return [" ".join(["in", self.code.lower(), *self.wording.words, *values[:4]])]
        if self.form is ErrorForm.POSITION:  # it holds only for its own command, so few words will do
            return [" ".join(self.wording.words)] if self.wording.signature() else []
        readings = [(self.wording, self.label), (self.wording, "")]
        if rest := _PHRASE.search(self.message, 1) or _AFTER_A_FILE.match(self.message):
            readings.append((ErrorMessage(self.message[rest.start() or rest.end() :]), ""))
        found = [message.signature(label=label) for message, label in readings]
        for message, label in readings if open_ended else ():
            found += [message.signature(length, label=label) for length in range(len(message.words), 0, -1)]
        ruled = [" ".join([self.rule, *self.wording.words])] if self.rule else []  # few words will do
        return [each for each in dict.fromkeys(found) if each] or ruled


# That something is absent is about its very name, so no other name has the same remedy.
ABSENT = re.compile(
    r"no such|not ?found|(?:cannot|can't|could ?n[o']t|unable to) (?:find|locate|import|load|resolve|open)"
    r"|no (?:module|method|member|field|attribute|package)|not (?:defined|declared|installed|set)|not exist"
    r"|(?<!ly ')undefined(?!')|undeclared|unresolved|unknown (?:type|field|name)|implicit declaration"
    r"|missing (?:script|module|dependenc|file)|is missing|unbound|no rule to",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b(?:\[[0-9;]{0,20}[A-Za-z]|\(B)")
_CODE = r"(?: ?\[[\w/-]{1,40}\]| [A-Z]{1,6}\d{3,5}| \d{4} \(\w{5}\)| \([^\s()]{1,40}\))?"
_SEVERITY = rf"(?:(?:fatal|Fatal|Parse|syntax) )?(?:error|Error|ERROR){_CODE}"
_PATH = r"(?:[A-Z]:)?[\w./\\@~+-]{1,300}\.[a-zA-Z]{1,6}"
_START = re.compile(
    r"(?<![\w./\\:@~-])(?:"
    rf"(?P<file>{_PATH})(?:(?P<column>:\d+:\d+(?::| -)|\(\d+,\d+\):|:\[\d+,\d+\])|:\d+:) "
    rf"(?:{_SEVERITY}(?::| -) |(?P<mild>warning|note|help|info){_CODE}: )?"
    r"|(?P<exception>(?:\w{1,40}(?:\.|::)){0,8}[A-Z]\w{0,60}(?:Error|Exception)"
    r"|(?:[a-z]\w{0,40}\.){1,8}(?:errors?|exceptions?|exc)\.[A-Z]\w{2,60})(?: \[\w{1,50}\])?(?::(?: |$)|\) )"
    r"|(?:--- FAIL: |FAILED [\w./\\-]{1,300}::|(?:FAIL|ERROR): (?=test)|test (?=\S+ \.\.\. FAILED))"
    r"(?P<test>[\w:.]{1,200})|(?:● (?!Console|Test suite)|rspec \S{1,300} # |FAIL +\S+ > )(?P<described>)"
    r"|(?P<panic>panic: (?:runtime error: )?|panicked at \S{1,300}(?: |$))|(?P<listed>\d+:\d+ +error +)"
    r"|(?P<coded>^(?=[A-Z]{1,4}\d{3,4} [\[`A-Z]))|Error at (?P<script>[^\s:]{1,300}):\d+[^:]{0,60}:(?: |$)"
    rf"|(?:{_SEVERITY}|fatal|FATAL|Error response from daemon|^E):\s|^E {{2,}}(?=assert )"
    r'|npm (?:ERR!|error) |\[ERROR\] |ERROR (?!Run with)|level=(?:error|fatal) msg="'
    r"|\*{2,3} (?!\([\w.]+Error))"
)
# A trailer counts errors, gives a status or points elsewhere. The cause is on another line.
_TRAILER = re.compile(
    r"\b(?:^usage:|(?<!port )\d+ (?:errors?|problems?|issues?|failures?|failed|offen[cs]es?)\b"
    r"|exit(?:ed)? (?:with )?(?:status|code)|\d+ exit status|see (?:above|below|also)|to re-?(?:run|enable)"
    r"|(?:build|compilation|task|tests?|command|job) (?:failed|failure|terminated|error)\W*(?:$|, )|` failed"
    r"|for more (?:info|detail)|complete log|errors occurred|\] Error \d+$|warnings? (?:found|being)"
    r"|previous error|abort(?:ing|ed)|(?-i:FAILED)$)",
    re.IGNORECASE,
)
# Wordings that no one uses but a tool.
_PHRASE = re.compile(
    r"\b(?:undefined(?:: | \(type | reference to | method | local variable )|no module named "
    r"|cannot find (?:module|name|package|symbol|crate) ?|cannot (?:import name|read propert|load such file)"
    r"|no required module provides |could not find a version |no matching distribution |multiple definition"
    r"|no rule to make target |address already in use|no such (?:table|column): |unresolved import "
    r"|command not found|(?-i:E(?:CONN[A-Z]+|ADDR[A-Z]+|ACCES|RESOLVE|MFILE|NOSPC|NOTFOUND|PERM)\b))",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"\b(?:^error \w+ed|error while|can ?not|(?:can|do|wo)n?'t|could ?n[o']t|failed|unable to|no such"
    r"|not (?:found|allowed|supported|set|defined)|(?:is|are|does|must|has|did) not?|unknown|unrecognized"
    r"|unexpected|invalid|illegal|undefined|missing|denied|refused|rejected|unsupported|violates|exclude all"
    r"|already (?:exists|in use)|requires|out of date|needed|no matches found|parse error|expired|exceeded"
    r"|locked|mismatch|incompatible|unauthorized|read-only|bad \w+|required|disabled|exhausted|forbidden"
    r"|too (?:many|few|long|large|old)|no \w+(?: \w+)? (?:found|specified|given|attribute))\b",
    re.IGNORECASE,
)
_MACHINE_MADE = re.compile(r"""\S: \S|(?<!\w)['"`‘][^'"`’]{1,120}['"`’]|\w \([\w -]{3,30}\)$""")
_AFTER_A_FILE = re.compile(r"^(?:[^\s/.]{0,200}[/.]\S{0,200}: ){1,3}(?=\S+ \S+ \S)(?![Nn]o such)")
_BULLET = re.compile(r"^ {2,8}[-*] ")
_SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|our)\b")
_EXPECTATION = re.compile(r"\b(?:want|expected|got|should|failed|error|not|mismatch)\b", re.IGNORECASE)
_ASSERTS = re.compile(r"assert|expect\(", re.IGNORECASE)
_HARMLESS = re.compile(
    r"\s*(?:-(?!-\w)|[+#>=|]|//|\$ |\d+ +[|+~-]|ok\s|at |from |(?:hint|usage|note|help|tip):"
    r"|[\d/: .TZ-]{8,30}[ID]|(?:[^:]{0,200}:){0,3}[\W\d]{0,30}(?:warn|deprecat))"
    r"|.*(?:[{;,]$| := |\w=\"|\b(?:t|fmt|errors|log|console)\.\w+\()",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^\s*(?:(?:how|why|what|i|we|i'm|help|getting|seeing|got|fix|any)\b.{0,60}?"
    r"(?:\b(?:fix|solve|resolve|get|getting|got|see|seeing|causes?|with|says?|hit)\b|:)"
    r"(?: (?:this|the|an?) error)?|fix|getting|seeing|got):? |^\[[\w:.-]{1,40}\] |^E {2,}",
    re.IGNORECASE,
)
SHELL = re.compile(r"^(?:\S+: line \d+|\S+\.sh: \d+|\(eval\):\d+|(?:/\S+/)?-?(?:ba|z)?sh(?::? ?\d+)?): ")
_NO_COMMAND = re.compile(
    r"(?<![\w./-])(?:(?:zsh|\(eval\))[:\d]*: command not found: ([\w./-]{1,80})"
    r"|([\w./-]{1,80}): command not found|sh: \d+: ([\w./-]{1,80}): not found)"
)
_END = re.compile(r"\?(?:\s|$)|\s+at \w\S{0,200} ?\(\S{0,300}:\d|\s+Require stack:| --> |\s\^| \[\S+proj\]")
_WHERE = re.compile(r",? (?:\w+ed )?(?:(?:at|in) \S{1,300}?(?: on line | line |:)|(?:at|on) line )\d+\b.*")
_CODE_IN_LABEL = re.compile(r"\[([\w/-]{1,40})\]:| ([A-Z]{1,6}\d{3,5}):")
_CODE_AFTER = re.compile(r"\s+\[(?:(?:-Werror[=,])?(?:-W)?(?<!\[)([\w+=-]{3,50})|([a-z-]{3,50}))\]$")
_RULE_AFTER = re.compile(
    r"(?<!\bin) \((?P<rule>[a-z][a-z0-9_-]{2,40})\)(?=$|[ ?\t])(?!.* \([a-z][\w-]{2,40}\)$)"
    r"| \[(?P<styled>[A-Z]\w{3,40})\]$"
    r"|\s\s+(?P<listed>@?[a-z]+(?:[/-][a-z]+)*)$"
)
_RULE_BEFORE = re.compile(r"(?:[CWE]: (?:\[\w+\] )?)?([A-Z]{1,4}\d{3,4}|[A-Z]\w+/\w+):? ")
_RULE_BELOW = re.compile(r"#\[(?:allow|deny|warn)\((?:\w+::)?(\w+)\)\]|index\.html#(\w+)")
_SUB_RULE = re.compile(r"[a-zA-Z][\w-]{2,40}(?=: )")
_PLACE_BELOW = re.compile(rf"\s*--> ({_PATH}):\d")
_DETAIL = re.compile(r"\^ (?!-)(\w.*)|^[ |]*\|[ |]+([a-z].*)|\b(?:symbol|reason): +(.*)", re.MULTILINE)
_RUBY_CLASS = re.compile(r"(?:.{0,300}:in [`'][^']{0,80}': )?(.*) \((?:\w+::)*([A-Z]\w+)\)$")
_UNKNOWN_NAME = re.compile(r"undefined|not defined|no such file|implicit decl", re.IGNORECASE)  # not a style
_SHOWS_SOURCE = re.compile(r" {0,8}\d* {0,4}\|(?: (?!ERROR)|$)|[> ]\s+(?:except|raise|class) ")
_WARNING = re.compile(r"(?<!\S)warning(?=:| \w+\d:| ?\[)")
_STRICT = re.compile(r"-Werror specified|warnings?.(?:are |being )?(?:treated )?as.errors", re.IGNORECASE)


def errors_in(text: str, *, is_output: bool = False) -> list[Error]:
    """Returns the distinct errors, the most telling first. In a tool's output, fewer cues will do."""
    lines = [line.rstrip() for line in _COLOUR.sub("", text).splitlines()]
    is_strict, heading = bool(_STRICT.search(text)), ""
    found: dict[ErrorForm, dict[str, Error]] = {}
    for at, line in enumerate(lines):
        heading = line if re.fullmatch(_PATH, line) else heading
        if _SHOWS_SOURCE.match(line):
            continue
        line = _WARNING.sub("error", line, 1) if is_strict else line
        for error in _errors_on(line, lines[at + 1 : at + BLOCK_LINES], heading, is_output):
            alike = found.setdefault(error.form, {})
            of_a_test = error.form in (ErrorForm.TEST, ErrorForm.ASSERTION)
            is_placed = error.file and (error.rule or error.file in error.line)
            key = error.message if of_a_test else next(iter(error.signatures()), "")
            if key and len(alike) < MAX_ERRORS and (is_placed or not _TRAILER.search(error.message)):
                alike.setdefault(key, error)
    tests = sorted(found.get(ErrorForm.TEST, {}))
    errors = [error for form in sorted(found) for error in found[form].values()][:MAX_ERRORS]
    return [replace(e, code=tests[0]) if tests and e.form is ErrorForm.ASSERTION else e for e in errors]


def outer_lines(output: str) -> list[Error]:
    """Returns the lines at both ends of an output, where a tool that labels nothing says what is wrong."""
    lines = [line[:MESSAGE_CHARS].rstrip() for line in _COLOUR.sub("", output).splitlines() if line.strip()]
    lines = [line for line in lines if not (line[0].isspace() or _TRAILER.search(line))]
    lines = [line for line in lines if not _HARMLESS.match(line.removeprefix("[warn] "))]
    ends = dict.fromkeys([*lines[:2], *lines[-2:]])
    return [Error(form=ErrorForm.POSITION, line=line, message=line, block=output) for line in ends]


def _errors_on(line: str, following: list[str], heading: str, is_output: bool) -> Iterator[Error]:
    if "not found" in line and (absent := _NO_COMMAND.search(line)):
        message = f"command not found: {absent[absent.lastindex or 0]}"
        yield Error(form=ErrorForm.DIAGNOSTIC, line=line.strip()[:MESSAGE_CHARS], message=message)
        return
    starts = list(_START.finditer(line))
    if not starts and (error := _unlabelled(_BULLET.sub("", line).strip()[:MESSAGE_CHARS], is_output)):
        yield replace(error, block="\n".join(following))
    for at, start in enumerate(starts):
        if start["mild"]:
            return
        # A line that holds several errors was squeezed together, or wraps one error in another.
        end = starts[at + 1].start() if at + 1 < len(starts) else len(line)
        if end < len(line) and len(line[start.end() : end].split()) < 3 and not start["test"]:
            continue  # the inner one says it
        message = _END.split(line[start.end() : min(end, start.end() + MESSAGE_CHARS)])[0].strip()
        message = _WHERE.sub("", message) if not start["file"] else message
        seen = line if len(line) <= MESSAGE_CHARS else line[start.start() : start.start() + MESSAGE_CHARS]
        if not message and end == len(line):  # a heading, with its message below it
            message = next(filter(None, map(str.strip, following)), "")[:MESSAGE_CHARS]
            seen = f"{seen} {message}"
        ends = (n for n, each in enumerate(following) if (other := _START.match(each)) and not other["mild"])
        block = "\n".join(following[: next(ends, None)])
        found = Error(form=ErrorForm.DIAGNOSTIC, line=seen.strip(), message=message, block=block)
        if error := _labelled(start, found):
            yield replace(error, file=heading) if start["listed"] else error


def _labelled(start: re.Match[str], error: Error) -> Error | None:
    message, below = error.message, _PLACE_BELOW.match(error.block)
    file = start["file"] or start["script"] or (below[1] if below else "")
    if test := start["test"] or (start["described"] is not None and message):
        return replace(error, form=ErrorForm.TEST, message=re.split(r"::|\.(?=test)", test)[-1])
    label = re.split(r"[.:]", start["exception"] or "")[-1].lower()
    if "assert" in label or (not file and _ASSERTS.match(message)):
        return replace(error, form=ErrorForm.ASSERTION)
    if label or start["panic"]:
        return replace(error, form=ErrorForm.EXCEPTION, label=label)
    if message.startswith(": #") or (message.count("`") % 2 and "'" not in message[:100]):
        return None  # the start of a message that has several lines
    is_bare = start["file"] and not start["column"] and start[0].count(" ") == 1
    is_bare = is_bare and "Error" not in start.string[: start.start()]
    if is_bare and (start.string[:1].isspace() or not _RULE_AFTER.search(message)):  # the program logged it
        if "test" in file.lower() and _EXPECTATION.search(message):
            return replace(error, form=ErrorForm.ASSERTION, file=file)
        return _unlabelled(message)
    error = _coded(start, replace(error, file=file))
    if not (error.rule or error.wording.names or len(error.wording.words) > 3 or not file):
        # "Mismatched types" says nothing without the types.
        if not (detail := _DETAIL.search(error.block)):
            return error
        more = detail[detail.lastindex or 0][:MESSAGE_CHARS]
        return replace(error, message=f"{error.message} {more}", line=f"{error.line}: {more}")
    return error


def _coded(start: re.Match[str], error: Error) -> Error:
    """Moves a compiler's code or a linter's rule out of the message."""
    message, code, rule = error.message, "", ""
    has_severity = not start["listed"] and "error" in start[0].lower().removeprefix(error.file.lower())
    if tag := _CODE_IN_LABEL.search(start[0]):
        code = tag[1] or tag[2]
    elif tag := _CODE_AFTER.search(message):
        message, rule, code = message[: tag.start()], tag[1] or "", tag[2] or ""
    elif (start["listed"] or (start["file"] and not has_severity)) and (tag := _RULE_AFTER.search(message)):
        message, rule = message[: tag.start()], tag[tag.lastgroup or 0]
        rule += f" {part[0]}" if (part := _SUB_RULE.match(message)) else ""  # a linter with many rules
    elif (error.file or start["coded"] is not None) and (tag := _RULE_BEFORE.match(message)):
        message, rule = message[tag.end() :], tag[1]
    elif tag := _RULE_BELOW.search(error.block):
        rule = tag[1] or tag[2]
    is_broken = rule.startswith("typecheck") or "syntax" in message.lower() or _UNKNOWN_NAME.search(message)
    return replace(error, message=message, code=code.lower(), rule="" if is_broken else rule.lower())


def _unlabelled(line: str, is_output: bool = False) -> Error | None:
    if (line.endswith("Error)") or ":in " in line) and (ruby := _RUBY_CLASS.match(line)):
        return Error(form=ErrorForm.EXCEPTION, line=line, message=ruby[1], label=ruby[2].lower())
    phrase, is_placed = _PHRASE.search(line) or SHELL.match(line), " line " in line and _WHERE.search(line)
    is_complaint = (is_output or _MACHINE_MADE.search(line)) and _COMPLAINT.search(line)
    if not (phrase or is_complaint or is_placed) or _HARMLESS.match(line):
        return None
    message = _WHERE.sub("", _END.split(_LEAD_IN.sub("", SHELL.sub("", line)))[0]).strip()
    if not phrase and _SPEAKER.search(_COMPLAINT.split(message)[0]):
        return None
    return Error(form=ErrorForm.PLAIN, line=line, message=message)
