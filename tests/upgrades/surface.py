"""The public surface, as lines of `owner: fact`. A compatible change only adds lines."""

import dataclasses
import enum
import inspect
import json
import shlex
import sys
from pathlib import Path

import anyio
import typer.main
from typer.testing import CliRunner

import afterword.client
from afterword.client.cli import app
from afterword.client.cli.commands import COMMANDS
from afterword.client.cli.loading import loaded
from afterword.client.mcp.server import ToolServer
from afterword.client.web.app import build_app
from afterword.client.web.backend import Backend
from afterword.config.home import Home
from afterword.config.settings import ONLY_IN_FILE, Settings
from afterword.ops.backups import copies
from afterword.ops.health import doctor
from afterword.ops.setup import wiring

SPECIAL_METHODS = ("__init__", "__enter__", "__exit__", "__aenter__", "__aexit__")


def python():
    for name in afterword.client.__all__:
        thing = getattr(afterword.client, name)
        yield f"{name}: exported"
        yield from (f"{name}: is a {base.__name__}" for base in thing.__mro__[1:-1])
        if dataclasses.is_dataclass(thing):
            yield from (f"{name}: field {each.name}" for each in dataclasses.fields(thing))
        for member, function in inspect.getmembers(thing, inspect.isroutine):
            ours = (getattr(function, "__module__", None) or "").startswith("afterword.")
            special = member in SPECIAL_METHODS and not dataclasses.is_dataclass(thing)
            if ours and (special or not member.startswith("_")):
                yield from _function(f"{name}.{member}", function, mirrored=name == "AsyncClient")


def _function(owner, function, mirrored):
    if mirrored and hasattr(function, "__wrapped__"):  # it has the signature of Client's
        yield f"{owner}: awaits {function.__wrapped__.__qualname__}"
        return
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield _requires(owner, (each.name for each in named if each.default is each.empty))
    for position, each in enumerate(named, 1):
        place = "keyword" if each.kind is each.KEYWORD_ONLY else f"argument {position}"
        yield f"{owner}: {place} {each.name}" + ("" if each.default is each.empty else f"={each.default!r}")


def every_command():
    """Every command by its whole name, those within another included."""
    found = {}
    for name, command in COMMANDS.items():
        found[name] = loaded(command)
        found |= {f"{name} {inner}": each for inner, each in getattr(found[name], "commands", {}).items()}
    return found


def cli():
    root = typer.main.get_command(app)
    for name, command in {"afterword": root, **every_command()}.items():
        yield _requires(name, (each.name for each in command.params if each.required))
        position = 0
        for each in command.params:
            repeats = ", repeated" if each.multiple or each.nargs == -1 else ""
            if each.param_type_name == "argument":
                position += 1
                yield from {f"{name}: argument {position}", f"{name}: argument {position}{repeats}"}
            else:
                value = "" if each.is_flag else " VALUE"
                yield from (f"{name}: {flag}{value}{repeats}" for flag in each.opts + each.secondary_opts)
            if isinstance(each.default, enum.Enum):
                yield from (f"{name}: {each.opts[0]} may be {choice}" for choice in type(each.default))


def cli_json(project):
    """The fields of what is printed, or of its first item. It needs a stack."""

    def printed(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
        value = json.loads(result.stdout)
        reports[arguments[0]] = value[0] if isinstance(value, list) else value
        return reports[arguments[0]]

    reports, here = {}, ("--project", project)
    saved = printed("remember", "Invoices are numbered by year", *here)["id"]
    for command in ("list", "profile", "stats", "consolidate", "pause"):
        printed(command, *here)
    CliRunner().invoke(app, ["resume", *here])
    for command in ("search", "why"):
        printed(command, "invoices", *here)
    Path("talk.jsonl").write_text('{"session": "s", "role": "user", "text": "Hello"}\n')
    printed("import", "talk.jsonl", "--dry-run", *here)
    printed("share", "--dry-run", "--file", "shared.jsonl", *here)
    printed("backup", "backup.db")
    printed("judge", "Never deploy on Fridays")
    for command in ("status", "projects"):
        printed(command)
    for command in ("show", "forget"):
        printed(command, saved)
    for command, report in {"restore": copies.Restored, "doctor findings": doctor.Finding}.items():
        reports[command] = [each.name for each in dataclasses.fields(report)]
    return (f"{command}: {field}" for command, report in reports.items() for field in report)


def mcp():
    for tool in anyio.run(ToolServer().list_tools):
        yield from _schema(tool.name, tool.input_schema, given=True)


def http():
    described = build_app(Backend(), stop=lambda: None).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            owner, parameters = f"{method.upper()} {path}", operation.get("parameters", [])
            asked = {
                "properties": {each["name"]: each["schema"] for each in parameters},
                "required": [each["name"] for each in parameters if each["required"]],
            }
            yield from _schema(owner, asked, given=True)
            for what, body in {"body": operation.get("requestBody"), **operation["responses"]}.items():
                if body:
                    yield from _schema(f"{owner} {what}", body["content"]["application/json"]["schema"])
    bodies = json.dumps(
        [each.get("requestBody") for path in described["paths"].values() for each in path.values()]
    )
    for name, schema in described["components"]["schemas"].items():
        yield from _schema(name, schema, given=f'/{name}"' in bodies)


def _schema(owner, schema, given=False):
    """What a caller gives may gain no required field. What it is given may."""
    for each in schema.get("anyOf", ()):
        yield from _schema(owner, each, given)
    if "$ref" in schema:
        yield f"{owner}: {schema['$ref'].rpartition('/')[2]}"
    elif "enum" in schema:
        yield from (f"{owner}: may be {choice}" for choice in schema["enum"])
    elif "items" in schema:
        yield from _schema(f"{owner}[]", schema["items"], given)
    elif "properties" in schema:
        if given:
            yield _requires(owner, schema.get("required", ()))
        for name, each in schema["properties"].items():
            yield from _schema(f"{owner}.{name}", each, given)
    elif "type" in schema:
        yield f"{owner}: {schema['type']}"


def settings():
    for name in Settings.model_fields:
        variable = f"{Settings.model_config['env_prefix']}{name.upper()}"
        yield f"{'config.toml' if name in ONLY_IN_FILE else variable}: {name}"


def agents():
    """These stand in agents' configuration, and are run after an upgrade as they are."""
    stand_ins = {sys.executable: "PYTHON", str(wiring.HOOK_SCRIPT.parent.parent): "PACKAGE", "/HOME": "HOME"}
    for agent in wiring.AGENTS:
        commands = wiring.commands(agent, Home(Path("/HOME")))
        for kind, words in (("hook", shlex.split(commands.hook)), ("mcp", commands.mcp)):
            line = " ".join(words[words.index(sys.executable) :])
            for real, stand_in in stand_ins.items():
                line = line.replace(real, stand_in)
            yield f"{agent} {kind}: {line}"


def _requires(owner, names):
    return f"{owner}: requires {', '.join(sorted(names)) or 'nothing'}"
