"""Finding the errors in a command's output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from . import cues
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
        if rest := cues.PHRASE.search(self.message, 1) or cues.AFTER_A_FILE.match(self.message):
            readings.append((ErrorMessage(self.message[rest.start() or rest.end() :]), ""))
        found = [message.signature(label=label) for message, label in readings]
        for message, label in readings if open_ended else ():
            found += [message.signature(length, label=label) for length in range(len(message.words), 0, -1)]
        ruled = [" ".join([self.rule, *self.wording.words])] if self.rule else []  # few words will do
        return [each for each in dict.fromkeys(found) if each] or ruled


def errors_in(text: str, *, is_output: bool = False) -> list[Error]:
    """Returns the distinct errors, the most telling first. In a tool's output, fewer cues will do."""
    lines = [line.rstrip() for line in cues.COLOUR.sub("", text).splitlines()]
    is_strict, heading = bool(cues.STRICT.search(text)), ""
    found: dict[ErrorForm, dict[str, Error]] = {}
    for at, line in enumerate(lines):
        heading = line if re.fullmatch(cues.PATH, line) else heading
        if cues.SHOWS_SOURCE.match(line):
            continue
        line = cues.WARNING.sub("error", line, 1) if is_strict else line
        for error in _errors_on(line, lines[at + 1 : at + BLOCK_LINES], heading, is_output):
            alike = found.setdefault(error.form, {})
            of_a_test = error.form in (ErrorForm.TEST, ErrorForm.ASSERTION)
            is_placed = error.file and (error.rule or error.file in error.line)
            key = error.message if of_a_test else next(iter(error.signatures()), "")
            if key and len(alike) < MAX_ERRORS and (is_placed or not cues.TRAILER.search(error.message)):
                alike.setdefault(key, error)
    tests = sorted(found.get(ErrorForm.TEST, {}))
    errors = [error for form in sorted(found) for error in found[form].values()][:MAX_ERRORS]
    return [replace(e, code=tests[0]) if tests and e.form is ErrorForm.ASSERTION else e for e in errors]


def outer_lines(output: str) -> list[Error]:
    """Returns the lines at both ends of an output, where a tool that labels nothing says what is wrong."""
    lines = [
        line[:MESSAGE_CHARS].rstrip() for line in cues.COLOUR.sub("", output).splitlines() if line.strip()
    ]
    lines = [line for line in lines if not (line[0].isspace() or cues.TRAILER.search(line))]
    lines = [line for line in lines if not cues.HARMLESS.match(line.removeprefix("[warn] "))]
    ends = dict.fromkeys([*lines[:2], *lines[-2:]])
    return [Error(form=ErrorForm.POSITION, line=line, message=line, block=output) for line in ends]


def _errors_on(line: str, following: list[str], heading: str, is_output: bool) -> Iterator[Error]:
    if "not found" in line and (absent := cues.NO_COMMAND.search(line)):
        message = f"command not found: {absent[absent.lastindex or 0]}"
        yield Error(form=ErrorForm.DIAGNOSTIC, line=line.strip()[:MESSAGE_CHARS], message=message)
        return
    starts = list(cues.START.finditer(line))
    if not starts and (error := _unlabelled(cues.BULLET.sub("", line).strip()[:MESSAGE_CHARS], is_output)):
        yield replace(error, block="\n".join(following))
    for at, start in enumerate(starts):
        if start["mild"]:
            return
        # A line that holds several errors was squeezed together, or wraps one error in another.
        end = starts[at + 1].start() if at + 1 < len(starts) else len(line)
        if end < len(line) and len(line[start.end() : end].split()) < 3 and not start["test"]:
            continue  # the inner one says it
        message = cues.END.split(line[start.end() : min(end, start.end() + MESSAGE_CHARS)])[0].strip()
        message = cues.WHERE.sub("", message) if not start["file"] else message
        seen = line if len(line) <= MESSAGE_CHARS else line[start.start() : start.start() + MESSAGE_CHARS]
        if not message and end == len(line):  # a heading, with its message below it
            message = next(filter(None, map(str.strip, following)), "")[:MESSAGE_CHARS]
            seen = f"{seen} {message}"
        elif (
            end == len(line) and (more := cues.CONTINUED.match("".join(following[:1]))) and not start["file"]
        ):
            message, seen = f"{message} {more[1]}", f"{seen} {more[1]}"
        ends = (
            n for n, each in enumerate(following) if (other := cues.START.match(each)) and not other["mild"]
        )
        block = "\n".join(following[: next(ends, None)])
        found = Error(form=ErrorForm.DIAGNOSTIC, line=seen.strip(), message=message, block=block)
        if error := _labelled(start, found):
            yield replace(error, file=heading) if start["listed"] else error


def _labelled(start: re.Match[str], error: Error) -> Error | None:
    message, below = error.message, cues.PLACE_BELOW.match(error.block)
    file = start["file"] or start["script"] or (below[1] if below else "")
    if test := start["test"] or (start["described"] is not None and message):
        return replace(error, form=ErrorForm.TEST, message=re.split(r"::|\.(?=test)", test)[-1])
    label = re.split(r"[.:]", start["exception"] or "")[-1].lower()
    if "assert" in label or (not file and cues.ASSERTS.match(message)):
        return replace(error, form=ErrorForm.ASSERTION)
    if label or start["panic"]:
        return replace(error, form=ErrorForm.EXCEPTION, label=label)
    if message.startswith(": #") or (message.count("`") % 2 and "'" not in message[:100]):
        return None  # the start of a message that has several lines
    is_bare = start["file"] and not start["column"] and start[0].count(" ") == 1
    is_bare = is_bare and "Error" not in start.string[: start.start()]
    if is_bare and (
        start.string[:1].isspace() or not cues.RULE_AFTER.search(message)
    ):  # the program logged it
        if "test" in file.lower() and cues.EXPECTATION.search(message):
            return replace(error, form=ErrorForm.ASSERTION, file=file)
        is_said = not start.string[:1].isspace() and cues.SENTENCE.match(message)
        plain = Error(form=ErrorForm.PLAIN, line=error.line, message=message) if is_said else None
        return plain or _unlabelled(message)
    error = _coded(start, replace(error, file=file))
    if not (error.rule or error.wording.names or len(error.wording.words) > 3 or not file):
        # "Mismatched types" says nothing without the types.
        if not (detail := cues.DETAIL.search(error.block)):
            return error
        more = detail[detail.lastindex or 0][:MESSAGE_CHARS]
        return replace(error, message=f"{error.message} {more}", line=f"{error.line}: {more}")
    return error


def _coded(start: re.Match[str], error: Error) -> Error:
    """Moves a compiler's code or a linter's rule out of the message."""
    message, code, rule = error.message, "", ""
    has_severity = not start["listed"] and "error" in start[0].lower().removeprefix(error.file.lower())
    if tag := cues.CODE_IN_LABEL.search(start[0]):
        code = tag[1] or tag[2]
    elif tag := cues.CODE_AFTER.search(message):
        message, rule, code = message[: tag.start()], tag[1] or "", tag[2] or ""
    elif (start["listed"] or (start["file"] and not has_severity)) and (
        tag := cues.RULE_AFTER.search(message)
    ):
        message, rule = message[: tag.start()], tag[tag.lastgroup or 0]
        rule += f" {part[0]}" if (part := cues.SUB_RULE.match(message)) else ""  # a linter with many rules
    elif (error.file or start["coded"] is not None) and (tag := cues.RULE_BEFORE.match(message)):
        message, rule = message[tag.end() :], tag[1]
    elif tag := cues.RULE_BELOW.search(error.block):
        rule = tag[1] or tag[2]
    is_broken = (
        rule.startswith("typecheck") or "syntax" in message.lower() or cues.UNKNOWN_NAME.search(message)
    )
    return replace(error, message=message, code=code.lower(), rule="" if is_broken else rule.lower())


def _unlabelled(line: str, is_output: bool = False) -> Error | None:
    if (line.endswith("Error)") or ":in " in line) and (ruby := cues.RUBY_CLASS.match(line)):
        return Error(form=ErrorForm.EXCEPTION, line=line, message=ruby[1], label=ruby[2].lower())
    phrase, is_placed = (
        cues.PHRASE.search(line) or cues.SHELL.match(line),
        " line " in line and cues.WHERE.search(line),
    )
    is_complaint = (is_output or cues.MACHINE_MADE.search(line)) and cues.COMPLAINT.search(line)
    if not (phrase or is_complaint or is_placed) or cues.HARMLESS.match(line):
        return None
    message = cues.WHERE.sub("", cues.END.split(cues.LEAD_IN.sub("", cues.SHELL.sub("", line)))[0]).strip()
    if not phrase and cues.SPEAKER.search(cues.COMPLAINT.split(message)[0]):
        return None
    return Error(form=ErrorForm.PLAIN, line=line, message=message)
