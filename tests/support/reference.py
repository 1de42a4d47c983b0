"""The parts of the manual's reference that are generated from the code, each as Markdown."""

import inspect
import json
import re

import anyio

from afterword.client import Client
from afterword.client.mcp.server import ToolServer
from afterword.client.web.app import build_app
from afterword.client.web.backend import Backend
from afterword.config.settings import Settings

from ..upgrades.surface import every_command

_NO_DEFAULT = (None, "", [])


def settings():
    rows = [
        (f"`{name}`", "" if field.default_factory else _default(field.default), field.description)
        for name, field in Settings.model_fields.items()
    ]
    return _table(("Setting", "Default", "Meaning"), rows)


def commands():
    sections = []
    for name, command in every_command().items():
        usage = [name, *(_in_usage(each) for each in command.params if each.param_type_name == "argument")]
        options = [each for each in command.params if each.param_type_name == "option"]
        if any(each.opts == ["--json"] for each in options):
            usage.append("[--json]")
        rows = [(f"`{each.opts[0]}`", each.help) for each in options if each.opts != ["--json"]]
        sections.append(f"\n## `{' '.join(usage)}`\n\n{command.help}\n{_table(('Option', 'Meaning'), rows)}")
    return "".join(sections)


def mcp_tools():
    rows = []
    for tool in anyio.run(ToolServer().list_tools):
        given, required = tool.input_schema["properties"], tool.input_schema.get("required", ())
        names = ", ".join(_name(each, each in required) for each in given)
        values = (_unless_plain_text(name, schema) for name, schema in given.items())
        hints = tool.annotations
        effect = "read-only" if hints.read_only_hint else "destructive" if hints.destructive_hint else "adds"
        rows.append((f"`{tool.name}`", names, " ".join(filter(None, values)), effect, tool.description))
    return _table(("Tool", "Arguments", "Values", "Effect", "What the agent is told"), rows)


def api_routes():
    described = build_app(Backend(), stop=lambda: None).openapi()
    sections, failures = [], {}
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            answers = dict(route["responses"])
            answer = _type(_json_schema(answers.pop("200")))
            failures |= {status: each["description"] for status, each in answers.items()}
            sections.append(
                f"\n### `{method.upper()} {path}`\n\n{route['description']}\n\nAnswer: {answer}.\n"
                + _table(("Name", "Sent in", "Type", "Default", "Meaning"), _inputs(route, described))
            )
    return "".join([*sections, "\n## Failures\n", _table(("Status", "Cause"), sorted(failures.items()))])


def client_methods():
    return "".join(
        f"\n### `{name}`\n\n`{name}{_signature(method)}`\n\n{inspect.getdoc(method)}\n"
        for name, method in vars(Client).items()
        if not name.startswith("_") and name != "close"
    )


def _table(header, rows):
    if not rows:
        return ""
    first, *others = (
        "|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in (header, *rows)
    )
    return "\n".join(["", first, "|---" * len(header) + "|", *others, ""])


def _default(value):
    return "" if value in _NO_DEFAULT else f"`{json.dumps(value)}`"


def _name(name, is_required):
    return f"**`{name}`**" if is_required else f"`{name}`"


def _in_usage(argument):
    name = argument.metavar if argument.required else f"[{argument.metavar}]"
    return f"{name}..." if argument.nargs == -1 else name


def _type(schema):
    """Returns what a JSON schema allows, in words."""
    if "anyOf" in schema:
        return " or ".join(_type(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "$ref" in schema:
        return f"`{schema['$ref'].rpartition('/')[2]}`"
    if "enum" in schema:
        return "one of " + ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "properties" in schema:
        fields = (f"`{name}` ({_type(each)})" for name, each in schema["properties"].items())
        return f"object with {', '.join(fields)}"
    return schema["type"]


def _unless_plain_text(name, schema):
    allowed, default = _type(schema), _default(schema.get("default"))
    if default:
        return f"`{name}`: {allowed}; default {default}."
    return "" if allowed == "string" else f"`{name}`: {allowed}."


def _json_schema(body):
    return body["content"]["application/json"]["schema"]


def _inputs(route, described):
    """Returns a row for each of a route's parameters, and for each field of its body."""
    inputs = [
        (each["name"], each["in"], each["required"], each["schema"]) for each in route.get("parameters", [])
    ]
    if "requestBody" in route:
        body = described["components"]["schemas"][
            _json_schema(route["requestBody"])["$ref"].rpartition("/")[2]
        ]
        inputs += [
            (name, "body", name in body["required"], each) for name, each in body["properties"].items()
        ]
    return [
        (_name(name, is_required), place, _type(each), _default(each.get("default")), each.get("description"))
        for name, place, is_required, each in inputs
    ]


def _signature(method):
    """Returns the parameters with their defaults, and the type that is returned without its module."""
    whole = inspect.signature(method)
    parameters = [each.replace(annotation=each.empty) for each in list(whole.parameters.values())[1:]]
    return re.sub(r"afterword(\.\w+)*\.", "", str(whole.replace(parameters=parameters)))
