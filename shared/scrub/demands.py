"""Works out from its words whether a command or another tool's call asks for a secret."""

from enum import IntEnum

from .cues import cues, cues_in
from .names import PROPERTIES, STEMS, classify
from .shell import FILTERS, PRINTERS
from .shell_syntax import MAX_NESTING, SHELLS, SILENT, Pipeline, pipelines_of
from .spans import regex
from .unexplained import ID_WORDS
from .words import split_words, word_set


class Demand(IntEnum):
    """What the output is expected to hold."""

    NONE = 0
    LISTING = 1  # the names of secrets, and perhaps their values beside them
    LIKELY = 2  # a secret among other things
    VALUE = 3  # a secret and little else, so that even a plain word is one


_SECRET_NOUN = (
    r"\w*(?:passw(?:or)?ds?|passphrases?|secrets?|credentials?|apikeys?|vault|keychain|keyring|wallet)\w*|"
    r"\w*token|(?!by|com|sur|tres|over|multi)\w*pass(?:xc|age|bolt|code)?|pw|pwd|creds?|credstash|"
    r"t?otp|psk|jwt|mnemonic|(?:de|un)(?:crypt\w*|seal|protect)|reveal|sensitive|"
    r"u?random|s?rand|securerandom|randomness|pwgen|pwqgen|apg|diceware|gen(?:key|psk)|keygen"
)
_SECRET_PAIR = (
    r"\b(?:(?:access|account|admin|api|app|auth|client|deploy|encryption|host|licen[cs]e|master|primary|private"
    r"|recovery|root|secondary|service|shared|signing|stream|subscription|unlock|unseal) keys?"
    r"|(?:create|gen|generate|new|regenerate|renew|roll|rotate) keys?|keys? (?:create|gen|generate|new|renew"
    r"|regenerate|rotate|string)|tokens (?:create|new|issue|mint)|connection (?:strings?|uri)|secure string|"
    r"(?:recovery|backup) codes?|seed phrase|generate sas|join command|auth string)\b"
)
_DOUBTFUL_NOUNS = word_set("auth key keys pat pin salt sas tokens")
# Every other password manager says what it is in its name or its subcommands.
_MANAGERS = word_set(
    "1password akeyless bao berglas bitwarden bw bws chamber conjur dashlane dcli doppler ejson eyaml "
    "infisical keeper ksm onepassword op rbw sops"
)
# Nearly every command lacks all of these, and need not be taken apart.
_CUES = STEMS | cues(
    "vault wallet otp jwt mnemonic crypt seal protect reveal sensitive rand apg diceware connection secure "
    "recovery backup seed join gpg openssl bitwarden berglas chamber conjur dashlane dcli doppler ejson eyaml "
    "infisical keeper sops"
)
_SHORT_SIGNS = r"(?i)\b(?:r?age|bao|r?bws?|ksm|op|pin|sas)\b|pat\b"
_CIPHERS = word_set("age gpg gpg2 openssl rage")
_GETTING = word_set(
    "access cat copy decrypt dump export extract fetch find gen generate get issue lookup print pull query "
    "read retrieve reveal rotate select show view"
)
_LISTING = word_set("describe history info list ls metadata search status tree versions whoami")
_OTHER_WORK = word_set(
    "apply audit bench build check checkout clippy clone compile delete destroy doc fmt help install lint log "
    "logs remove restart revoke rm scan test tests uninstall upgrade validate verify vet"
)
_WRAPPERS = word_set(
    "! { bunx command do doas else env exec if nice nohup npx pnpx sudo then time timeout uvx watch xargs"
)
# Their arguments are paths, patterns or text, whatever words those hold.
_NOT_ASKING = word_set(
    "basename chown code dirname du eslint fd file find for gitleaks gofmt jest ln ls man mypy nano "
    "open prettier pwd pytest realpath rsync ruff scp ssh-add ssh-keygen stat tar tree tsc unset vi vim "
    "vitest wc which while zip"
)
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
_SELECTS_NAMES = r"(?i)(?:^|[.\[(=: ])(?:names?|ids?|arn|keys(?:\[\])?|length|created\w*|expir\w*)[})\]'\"]*$"
_HASHING = word_set("b2sum b3sum cksum ctr crictl git hexdump hg jj nix od sum svn xxd xxhsum")
_LONGEST_WORD = 600  # characters of a script that is given as an argument
_MOST_WORDS = 80  # in one stage of a pipeline


def demand_of_command(command: str, nesting: int = MAX_NESTING) -> Demand:
    if not (_CUES & cues_in(command) or regex(_SHORT_SIGNS).search(command)):
        return Demand.NONE
    pipelines = [each for each in pipelines_of(command) if _prints(each)]
    # What `$(...)` captures reaches the output only if something prints it.
    echoed = regex(r"(?:echo|printf|<<<)[^\n;&|]{0,200}?[$`]").search(command) is not None
    printing = [each for each in pipelines if echoed or not each.captured]
    demands = [_demand_of_pipeline(each, command, nesting) for each in printing]
    strongest = max(demands, default=Demand.NONE)
    others = [each for each, demand in zip(printing, demands, strict=True) if not demand]
    is_alone = all(each.words[0].text in _ECHOES for each in others)
    return strongest if is_alone else min(strongest, Demand.LIKELY)


def demand_of_tool(name: str, arguments: str) -> Demand:
    """Only a short argument names what is wanted; a long one is a text that may speak of anything."""
    action = name.rpartition("__")[2]
    named = _demand_of_words(["-".join(split_words(action)), name.removeprefix("mcp__").partition("__")[0]])
    if regex(r"(?i)search|resolve|docs?\b|grep|todo|task|plan|skill|question").search(action) and not named:
        return Demand.NONE
    demands = [named]
    for argument in regex(r'^([\w.-]{1,60}): "?([^\n]{1,600}?)"?$').finditer(arguments[:4000]):
        field, value = argument.groups()
        if field.lower().endswith(("cmd", "command", "script", "args", "code")):
            demands.append(demand_of_command(regex(r'\\(?=")|", "|^\["|"\]$').sub(" ", value)))
        elif regex(r"(?i)select ").match(value):
            demands.append(min(_demand_of_words(["select", value]), Demand.LIKELY))
        elif value == "true":
            demands.append(_demand_of_words([action, field]))
        elif value.count(" ") < 3 and not classify(field):
            demands.append(_demand_of_words([action, value]))
    return max(demands)


def explains_ids(request: str) -> bool:
    """Whether a command, a tool's name or a path asks for hashes, ids or public keys."""
    # `--project-id X` says what goes in, and nothing of what comes out.
    words = split_words(regex(r"(?<!\S)--\w[\w-]*+(?==| [^-|])").sub("", request[:_LONGEST_WORD]))
    return not (ID_WORDS - {"build", "head", "run", "image", "container", "request"}).isdisjoint(words)


def explains_hex(request: str) -> bool:
    """Whether a bare hexadecimal string is what one would expect of a command or a tool."""
    request = request[:_LONGEST_WORD]
    makes_an_object = r"(?:docker|podman|nerdctl|buildah|compose)\b(?!.* exec )|\bgh |\.git/|HEAD|sum\b|dgst"
    return bool(
        explains_ids(request)
        or _HASHING.intersection(split_words(request))
        or regex(makes_an_object).search(request)
    )


def _prints(pipeline: Pipeline) -> bool:
    words = _from_program([word.text for word in pipeline.words])
    return bool(words) and words[0] not in SILENT and words[0] not in ("for", "unset")


def _from_program(words: list[str]) -> list[str]:
    """Drops the variables and the wrappers that come before the program."""
    for position, (previous, word) in enumerate(zip(["", *words], words, strict=False)):
        if word not in _WRAPPERS and previous != "-u" and not regex(r"\w+=|-|\d+[sm]?$").match(word):
            return words[position:]
    return []


def _demand_of_pipeline(pipeline: Pipeline, command: str, nesting: int) -> Demand:
    stages = [_from_program([word.text for word in stage[:_MOST_WORDS]]) for stage in pipeline.stages()]
    stages = [stage for stage in stages if stage]
    programs = [stage[0].rpartition("/")[2].lower() for stage in stages]
    demand = Demand.NONE
    for position, (program, stage) in enumerate(zip(programs, stages, strict=True)):
        own = _demand_of_stage(program, stage, nesting)
        if program in ("grep", "egrep", "rg") and not _cuts_out(stage, programs[position + 1 : position + 4]):
            own = Demand.NONE
        if program in FILTERS and any(regex(_SELECTS_NAMES).search(word) for word in stage[1:]):
            demand = min(demand, Demand.LISTING)
        elif regex(_CONSUMING).fullmatch(program) and not regex("rand").search(" ".join(stages[0])):
            demand = Demand.NONE
        elif program not in PRINTERS and program not in FILTERS and program not in _PASSING_ON:
            demand = min(demand, Demand.LIKELY)
        demand = max(demand, own)
    for start, end in pipeline.heredocs:
        if programs and programs[0] not in PRINTERS and end - start <= _LONGEST_WORD:
            demand = max(
                demand, min(_demand_of_script(programs[0], command[start:end], nesting), Demand.LIKELY)
            )
    return demand


def _cuts_out(grep: list[str], later_programs: list[str]) -> bool:
    """A whole line that grep prints still has its name, and the rules for names read it."""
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
        return Demand.NONE
    if program in FILTERS:
        selector = next((word for word in words[1:] if not word.startswith("-")), "")[:_LONGEST_WORD]
        return min(_demand_of_words(["get", selector]), Demand.VALUE if program[1:] == "q" else Demand.LIKELY)
    if program in ("git", "jj") and _GIT_ASKING.isdisjoint(words[1:4]):
        return Demand.NONE
    if program == "gh" and words[1:2] in (["pr"], ["issue"], ["run"], ["search"], ["release"], ["repo"]):
        return Demand.NONE
    if program in _CIPHERS and ("-d" in words or program != "openssl"):
        return (
            Demand.LIKELY
            if any(regex(r"-[a-z]*d[a-z]?$|--decrypt|--gen-rand").match(w) for w in words)
            else Demand.NONE
        )
    telling, scripts = _telling_words(words)
    in_shell = program if program in SHELLS else next((word for word in words if word in SHELLS), "")
    if not in_shell and {"-C", "--command", "exec", "run"}.intersection(words):
        in_shell = "sh" if all(not regex(r"\w\(").search(script) for script in scripts) else ""
    of_scripts = [_demand_of_script(in_shell or program, script, nesting) for script in scripts]
    inner = next((at for at, word in enumerate(words) if at and word in _ECHOES), 0)
    of_echo = _demand_of_echo(" ".join(words[inner:]), nesting) if inner else Demand.NONE
    return max(_demand_of_words(telling), of_echo, *of_scripts)


def _telling_words(words: list[str]) -> tuple[list[str], list[str]]:
    """The words that say what is wanted, as opposed to those that supply a secret; and any scripts."""
    telling, scripts = [], []
    for position, word in enumerate(words):
        previous = words[position - 1] if position else ""
        flag, has_value, value = word.partition("=") if word.startswith("-") else ("", "", "")
        following = words[position + 1] if position + 1 < len(words) else "-"
        if previous in _TEXT_FLAGS or flag in _TEXT_FLAGS or _supplies(previous) or len(word) > _LONGEST_WORD:
            continue
        if previous in ("-e", "--env") and word.isupper():
            continue
        if flag and _supplies(flag) and (has_value or not following.startswith("-")):
            continue
        if regex(r"\s").search(word):
            scripts.append(value.strip("\"'") or word)
        elif (
            regex(r"\$|\w+=").match(word)
            and not previous.startswith("-")
            and not regex("(?i)(?:label|field|name)=").match(word)
        ):
            continue
        elif position < 3 or not regex(_SOURCE_FILE).search(word):
            telling.append(regex(r"\$\{?\w+\}?|://[^/@]*@|^[A-Z_]+=.*").sub("", word))
    return telling, scripts


def _supplies(flag: str) -> bool:
    if (
        not flag.startswith("-")
        or "=" in flag
        or regex(r"-+(?:show|print|with|include|reveal|get|gen)").match(flag)
    ):
        return False
    return bool(
        classify(flag) or regex(r"(?:passw|token|key|secret|cred).*-(?:file|stdin|path)$").search(flag)
    )


def _demand_of_script(program: str, script: str, nesting: int) -> Demand:
    if program in SHELLS:
        return demand_of_command(script, nesting - 1) if nesting else Demand.NONE
    is_code = regex(r"(?i)\w\(|\b(?:select|show|get|puts|print|echo)\b|\{|\.\w").search(script)
    return Demand.LIKELY if is_code and _demand_of_words(["get", script]) >= Demand.LIKELY else Demand.NONE


def _demand_of_echo(arguments: str, nesting: int) -> Demand:
    demands = [Demand.NONE]
    for name in regex(r"(?:\$\{?(?:env:)?|%)([A-Za-z_]\w*+)(?!:?\+)").findall(arguments):
        if name not in ("PWD", "OLDPWD") and (secret := classify(name)):
            demands.append(
                Demand.VALUE if secret.certain else Demand.LIKELY if name.isupper() else Demand.NONE
            )
    for inner in regex(r"\$\(([^()]++)\)").findall(arguments) if nesting else ():
        demands.append(demand_of_command(inner, nesting - 1))
    return max(demands)


def _demand_of_words(words: list[str]) -> Demand:
    """`words` are a program and its arguments."""
    parts = [part for word in words if not _names_property(word) for part in split_words(word)]
    # A path or a flag's value may be called anything, so only the other words count as verbs.
    pairs = zip(["", *words], words, strict=False)
    plain = [
        word
        for previous, word in pairs
        if regex(r"[\w:-]++").fullmatch(word) and not previous.startswith("-")
    ]
    verbs = {part for word in plain if not word.isupper() for part in split_words(word)}
    is_manager = not _MANAGERS.isdisjoint(word.rpartition("/")[2] for word in words[:6])
    gets = not _GETTING.isdisjoint(verbs)
    nouns = list(filter(regex(_SECRET_NOUN).fullmatch, parts))
    if (not gets and not _OTHER_WORK.isdisjoint(verbs)) or {"public", "pub", "pubkey"}.intersection(parts):
        return Demand.NONE
    if not (nouns or is_manager or regex(_SECRET_PAIR).search(" ".join(parts))):
        if any(word.isupper() and classify(word) for word in words):
            return Demand.LIKELY
        if _DOUBTFUL_NOUNS.isdisjoint(parts):
            return Demand.NONE
        is_wanted = gets and _LISTING.isdisjoint(verbs) and parts[-1] in ("key", "pat", "pin", "salt")
        return Demand.LIKELY if is_wanted else Demand.LISTING
    selectors = [
        word for previous, word in zip(["", *words], words, strict=False) if _selects(previous, word)
    ]
    names_none = words[-1] in ("secret", "secrets") and words[-2:-1] == ["get"]
    lists = names_none or not (_LISTING.isdisjoint(verbs) or verbs & {"access", "decrypt", "read", "reveal"})
    if any(regex(r"(?i)(?:value|password|secret\w*|key)\W*$").search(word) for word in selectors):
        return Demand.VALUE
    if lists or any(regex(_SELECTS_NAMES).search(word) for word in selectors):
        return Demand.LISTING
    return Demand.VALUE


def _selects(previous: str, word: str) -> bool:
    flags = ("-o", "--output", "--query", "--format", "--jq", "-field", "--field", "--fields")
    return previous in flags or ("=" in word and word.partition("=")[0] in flags)


def _names_property(word: str) -> bool:
    """`PASSWORD_FILE` and `token_url` ask for something about a secret."""
    is_variable = regex(r"\w+_\w+").fullmatch(word) is not None
    return is_variable and (split_words(word) or [""])[-1] in PROPERTIES
