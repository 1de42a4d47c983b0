"""Works out from its words whether a command or another tool's call asks for a secret."""

from ..by_name.names import classify
from ..spans import line_before, regex
from ..syntax.shell import MAX_NESTING, SHELLS, SILENT, PlacedPipeline, pipelines_of
from ..words.identifiers import split_words, word_set
from .demand_words import Demand, demand_of_words, may_demand, selects_names
from .exposure import FILTERS, PRINTERS
from .secret_files import may_hold_secrets

_CIPHERS = word_set("age gpg gpg2 openssl rage")
_WRAPPERS = word_set(
    "! { bunx command do doas else env exec if nice nohup npx pnpx sudo then time timeout uvx watch xargs"
)
# Their arguments are paths, patterns or text, whatever words those hold.
_NOT_ASKING = word_set(
    "basename chown code dirname du eslint fd file find for gitleaks gofmt jest ln ls man mypy nano "
    "open prettier pwd pytest realpath rsync ruff scp ssh-add ssh-keygen stat tar tree tsc unset vi vim "
    "vitest wc which while zip"
)
_TAKING_TEXT = PRINTERS | {"gh", "git", "jj"}  # what they are given as a here-document is no script
_GIT_ASKING = word_set("config credential crypt secret")
_PASSING_ON = word_set(
    "base32 column convertfrom-json fold format-list format-table gojq jp rev select-object xargs"
)
_CONSUMING = r"wc|pbcopy|xclip|xsel|clip|wl-copy|(?:sha\d*|md5|ck)sum|md5"
_ECHOES = word_set("echo print printf write-host write-output")
_TEXT_FLAGS = word_set(
    "-H -m -u --body --comment --data --description --exclude --grep --header --include --message --prompt "
    "--title --user > >> 2>"
)
_SOURCE_FILE = r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|php|cs|[ch]|cpp|sh|ps1|md|html|css|sql|lock)(?::\d+)*$"
_SECRET_FILE_VARIABLE = r"(?i)\$\{?\w{0,60}(?:pass(?:word)?|token|secret|key)_(?:file|path)\b"
_LONGEST_WORD = 600  # characters of a script that is given as an argument


def demand_of_command(command: str, nesting: int = MAX_NESTING) -> Demand:
    if not may_demand(command):
        return Demand.NONE
    pipelines = [each for each in pipelines_of(command) if _prints(each)]
    printing = [each for each in pipelines if not each.captured or _is_echoed(command, each)]
    demands = [_demand_of_pipeline(each, command, nesting) for each in printing]
    strongest = max(demands, default=Demand.NONE)
    others = [each for each, demand in zip(printing, demands, strict=True) if not demand]
    if all(each.words[0].text in _ECHOES for each in others):
        return strongest
    return min(strongest, Demand.LIKELY)


def _is_echoed(command: str, captured: PlacedPipeline) -> bool:
    """Tells whether what `$(...)` captures is printed, there or through a variable."""
    start = captured.words[0].start
    before = line_before(command, start, 80)
    if variable := regex(r"\b(\w++)=\"?(?:\$\(|`)\s*\Z").search(before):
        printed = regex(r"(?:echo|printf|<<<)[^\n;&|$]{0,80}+\$\{?(\w++)(?![^\n;&]{0,20}\|)")
        return variable[1] in printed.findall(command, start, start + _LONGEST_WORD)
    return regex(r"(?:echo|printf|<<<)[^;&|]*\Z").search(before) is not None


def demand_of_tool(name: str, arguments: str) -> Demand:
    """Returns how surely a tool's call asks for a secret. A long argument is prose, and does not count."""
    action = name.rpartition("__")[2]
    named = demand_of_words(["-".join(split_words(action)), name.removeprefix("mcp__").partition("__")[0]])
    if regex(r"(?i)search|resolve|docs?\b|grep|todo|task|plan|skill|question").search(action) and not named:
        return Demand.NONE
    demands = [named]
    for argument in regex(r'^([\w.-]{1,60}): "?([^\n]{1,600}?)"?$').finditer(arguments[:4000]):
        field, value = argument.groups()
        if field.lower().endswith(("cmd", "command", "script", "args", "code")):
            demands.append(demand_of_command(regex(r'\\(?=")|", "|^\["|"\]$').sub(" ", value)))
        elif regex(r"(?i)select ").match(value):
            demands.append(min(demand_of_words(["select", value]), Demand.LIKELY))
        elif value == "true":
            demands.append(demand_of_words([action, field]))
        elif value.count(" ") < 3 and not classify(field):
            demands.append(demand_of_words([action, value]))
    return max(demands)


def _prints(pipeline: PlacedPipeline) -> bool:
    words = _from_program([word.text for word in pipeline.words])
    return bool(words) and words[0] not in SILENT and words[0] not in ("for", "unset")


def _from_program(words: list[str]) -> list[str]:
    """Drops the variables and the wrappers that come before the program."""
    for position, (previous, word) in enumerate(zip(["", *words], words, strict=False)):
        if word not in _WRAPPERS and previous != "-u" and not regex(r"\w+=|-|\d+[sm]?$").match(word):
            return words[position:]
    return []


def _demand_of_pipeline(pipeline: PlacedPipeline, command: str, nesting: int) -> Demand:
    stages = [_from_program([word.text for word in stage]) for stage in pipeline.stages()]
    stages = [stage for stage in stages if stage]
    programs = [stage[0].rpartition("/")[2].lower() for stage in stages]
    demand = Demand.NONE
    for position, (program, stage) in enumerate(zip(programs, stages, strict=True)):
        own = _demand_of_stage(program, stage, nesting)
        if program in ("grep", "egrep", "rg") and not _cuts_out(stage, programs[position + 1 : position + 4]):
            own = Demand.NONE
        if program in FILTERS and any(map(selects_names, stage[1:])):
            demand = min(demand, Demand.LISTING)
        elif regex(_CONSUMING).fullmatch(program) and not regex("rand").search(" ".join(stages[0])):
            demand = Demand.NONE
        elif program not in PRINTERS and program not in FILTERS and program not in _PASSING_ON:
            demand = min(demand, Demand.LIKELY)
        demand = max(demand, own)
    for start, end in pipeline.heredocs:
        if programs and programs[0] not in _TAKING_TEXT and end - start <= _LONGEST_WORD:
            of_script = _demand_of_script(programs[0], command[start:end], nesting)
            demand = max(demand, min(of_script, Demand.LIKELY))
    return demand


def _cuts_out(grep: list[str], later_programs: list[str]) -> bool:
    """Tells whether grep's output loses the name on its line, by which other rules would find the value."""
    if any("|" in word for word in grep):
        return False  # it looks for many things
    only_match = any(regex(r"-[a-zA-Z]*o").match(word) for word in grep)
    return only_match or any(program in ("awk", "cut", "sed") for program in later_programs)


def _demand_of_stage(program: str, words: list[str], nesting: int) -> Demand:
    if program in _ECHOES:
        return _demand_of_echo(" ".join(words[1:]), nesting)
    if program in _NOT_ASKING or regex(_CONSUMING).fullmatch(program) or "--help" in words:
        return Demand.NONE
    if any(word.endswith(("/dev/random", "/dev/urandom", "key=clear")) for word in words):
        return Demand.VALUE
    if program in PRINTERS:
        secret_files = (may_hold_secrets(w) or regex(_SECRET_FILE_VARIABLE).match(w) for w in words[1:])
        of_files = Demand.LIKELY if any(secret_files) else Demand.NONE
        return _demand_of_echo(" ".join(words), nesting) if "<<<" in words else of_files
    if program in FILTERS:
        selector = next((word for word in words[1:] if not word.startswith("-")), "")[:_LONGEST_WORD]
        return min(demand_of_words(["get", selector]), Demand.VALUE if program[1:] == "q" else Demand.LIKELY)
    if program in ("git", "jj") and _GIT_ASKING.isdisjoint(words[1:4]):
        return Demand.NONE
    if program == "gh" and words[1:2] in (["pr"], ["issue"], ["run"], ["search"], ["release"], ["repo"]):
        return Demand.NONE
    if program in _CIPHERS and ("-d" in words or program != "openssl"):
        decrypts = any(map(regex(r"-[a-z]*d[a-z]?$|--decrypt|--gen-rand").match, words))
        return Demand.LIKELY if decrypts else Demand.NONE
    return _demand_of_arguments(program, words, nesting)


def _demand_of_arguments(program: str, words: list[str], nesting: int) -> Demand:
    """Returns the demand of a program's arguments, which may be another program or a script, as for ssh."""
    telling, scripts = _telling_words(words)
    in_shell = program if program in SHELLS else next((word for word in words if word in SHELLS), "")
    if not in_shell and {"-C", "--command", "exec", "run"}.intersection(words):
        in_shell = "sh" if all(not regex(r"\w\(").search(script) for script in scripts) else ""
    of_scripts = [_demand_of_script(in_shell or program, script, nesting) for script in scripts]
    inner = next((at for at, word in enumerate(words) if at and word in _ECHOES), 0)
    of_echo = _demand_of_echo(" ".join(words[inner:]), nesting) if inner else Demand.NONE
    return max(demand_of_words(telling), of_echo, *of_scripts)


def _telling_words(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns the words that say what is wanted, without those that supply a secret, and any scripts."""
    telling, scripts = [], []
    for position, (previous, word) in enumerate(zip(["", *words], words, strict=False)):
        flag, has_value, value = word.partition("=") if word.startswith("-") else ("", "", "")
        following = words[position + 1] if position + 1 < len(words) else "-"
        is_supplied = _supplies(previous) and not (word.isupper() and classify(word))
        if previous in _TEXT_FLAGS or flag in _TEXT_FLAGS or is_supplied or len(word) > _LONGEST_WORD:
            continue
        if previous in ("-e", "--env") and word.isupper():
            continue
        if flag and _supplies(flag) and (has_value or not following.startswith("-")):
            continue
        if regex(r"\s").search(word):
            scripts.append(value.strip("\"'") or word)
        elif regex(r"\$|(?!label=|field=|name=)\w++=").match(word) and not previous.startswith("-"):
            continue
        elif position < 3 or not regex(_SOURCE_FILE).search(word):
            telling.append(regex(r"\$\{?\w+\}?|://[^/@]*@|^[A-Z_]+=.*").sub("", word))
    return telling, scripts


def _supplies(flag: str) -> bool:
    """Tells whether the flag hands a secret to the program, as `--token` does and `--show-token` does not."""
    if regex(r"-[a-z]{0,3}[A-Z][a-z]{4}").match(flag) and flag[1].islower():
        return False  # option letters with a field's name attached
    if not regex(r"-++(?!show|print|with|include|reveal|get|gen)[^=]{1,80}+").fullmatch(flag):
        return False
    names_source = regex(r"(?:passw|token|key|secret|cred).*-(?:file|stdin|path)$").search(flag)
    return bool(classify(flag) or names_source)


def _demand_of_script(program: str, script: str, nesting: int) -> Demand:
    if program in SHELLS:
        return demand_of_command(script, nesting - 1) if nesting else Demand.NONE
    is_code = regex(r"(?i)\w\(|\b(?:select|show|get|puts|print|echo)\b|\{|\.\w").search(script)
    return Demand.LIKELY if is_code and demand_of_words(["get", script]) >= Demand.LIKELY else Demand.NONE


def _demand_of_echo(arguments: str, nesting: int) -> Demand:
    demands = [Demand.NONE]
    for name in regex(r"(?:\$\{?(?:env:)?|%)([A-Za-z_]\w*+)(?!:?\+)").findall(arguments):
        secret = None if name in ("PWD", "OLDPWD") else classify(name)
        if secret and (secret.certain or name.isupper()):
            demands.append(Demand.VALUE if secret.certain else Demand.LIKELY)
    for inner in regex(r"\$\(([^()]++)\)").findall(arguments) if nesting else ():
        demands.append(demand_of_command(inner, nesting - 1))
    return max(demands)
