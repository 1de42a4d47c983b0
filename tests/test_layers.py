import ast
import json
import re
import subprocess
import sys
from collections import Counter
from importlib.util import resolve_name

import pytest

from afterword.client.cli.commands import COMMANDS
from afterword.config.home import Home
from afterword.producers import hook, hook_fallback
from afterword.producers.delivery.spool import read_spool, spooled_files
from afterword.shared.model import limits
from afterword.shared.model.own_sessions import OWN_SESSION_VARIABLE
from afterword.shared.protocol import keys

from .support.harness import CHECKOUT

# A line imports only lines below it, and the names on one line do not import each other.
ORDER = [
    ["client"],
    ["workers", "ops"],
    ["producers"],
    ["shared.consolidation", "shared.views"],
    ["shared.serving", "shared.portable", "shared.rescrub"],
    ["shared.search", "shared.memory"],
    ["shared.store"],
    ["shared.learning"],
    ["shared.bus", "shared.embedding"],
    ["shared.protocol"],
    ["shared.projects", "shared.network"],
    ["shared.scrub"],
    ["config", "shared.text"],
    ["shared.model"],
]
DEPTHS = {layer: depth for depth, line in enumerate(ORDER) for layer in line}
TOP_FOLDERS = sorted({layer.partition(".")[0] for layer in DEPTHS})
SQL = re.compile(r"\bdb\.execute|\bSELECT\b.*\bFROM\b|\bINSERT\b.*\bINTO\b|\bPRAGMA\b")
HEAVY = {"numpy", "faiss", "tantivy", "onnxruntime", "torch", "sentence_transformers", "scipy", "httpx2"}


def imports_of(file):
    package = ".".join(("afterword", *file.relative_to(CHECKOUT).parent.parts))
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def files_of(layer):
    path = CHECKOUT.joinpath(*layer.split("."))
    return sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


def layer_of(name):
    return next((layer for layer in DEPTHS if f"{name}.".startswith(f"afterword.{layer}.")), None)


def test_all_of_shared_has_a_place_in_the_order():
    placed = {file for layer in DEPTHS for file in files_of(layer)}
    assert set(files_of("shared")) - placed == {CHECKOUT / "shared" / "__init__.py"}


@pytest.mark.parametrize("layer", DEPTHS)
def test_imports_run_one_way(layer):
    upward = [
        (file.name, name)
        for file in files_of(layer)
        for name in imports_of(file)
        if layer_of(name) not in (None, layer) and DEPTHS[layer_of(name)] <= DEPTHS[layer]
    ]
    assert upward == []


@pytest.mark.parametrize("front", ["client.cli", "client.mcp", "client.web"])
def test_a_front_reaches_memory_only_through_the_library(front):
    below = {
        layer for layer, depth in DEPTHS.items() if DEPTHS["producers"] < depth <= DEPTHS["shared.store"]
    }
    used = {layer_of(name) for file in files_of(front) for name in imports_of(file)}
    assert used & {*below, "shared.bus", "workers"} == set()


def test_only_the_store_and_what_indexes_or_exports_it_hold_sql():
    holders = [*files_of("shared.store"), *files_of("shared.search"), *files_of("shared.portable")]
    holders.append(CHECKOUT / "producers" / "reading" / "sqlite_files.py")  # it reads other programs' files
    holders += CHECKOUT.glob("producers/agents/*/*database.py")  # and so do these
    others = {file for folder in TOP_FOLDERS for file in files_of(folder)} - set(holders)
    assert [file for file in others if SQL.search(file.read_text())] == []


def test_no_class_name_is_defined_twice():
    sources = (file.read_text() for folder in TOP_FOLDERS for file in files_of(folder))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_model_imports_only_the_standard_library():
    roots = {name.partition(".")[0] for file in files_of("shared.model") for name in imports_of(file)}
    assert roots - sys.stdlib_module_names == {"afterword"}


@pytest.mark.parametrize("folder", ["shared", "producers", "workers", "ops"])
def test_a_top_folder_has_few_loose_modules(folder):
    assert len(list((CHECKOUT / folder).glob("*.py"))) <= 10


def test_the_fallback_of_the_hook_imports_only_the_standard_library(tmp_path):
    """Without `site` nothing else can be imported, and the event is spooled all the same."""
    home = Home(tmp_path)
    home.create()
    home.stopped_marker.touch()
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/shop", "prompt": "Hello."}
    command = [sys.executable, "-I", "-S", hook.__file__, "claude-code", home.root]
    subprocess.run(command, input=json.dumps(event).encode(), env={}, check=True)
    assert [item["text"] for file in spooled_files(home) for item in read_spool(file)] == ["Hello."]


def test_neither_the_client_nor_any_command_loads_a_model_or_index_library_or_the_mcp_sdk():
    modules = {f"afterword.client.cli.{each.code.partition(':')[0]}" for each in COMMANDS.values()}
    code = f"import sys, {', '.join(modules)}; from afterword.client import *; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {*HEAVY, "mcp", "mcp_types"} & set(loaded.stdout.split())


def test_the_hook_imports_only_what_is_built_in_until_it_falls_back():
    names = set(imports_of(CHECKOUT / "producers" / "hook.py"))
    assert names - {"_signal", "_socket", "marshal", "posix", "sys", "time"} == {
        "afterword.producers.hook_fallback.fall_back"
    }


def test_the_constants_that_the_hook_repeats_equal_their_originals(tmp_path):
    tree = ast.parse((CHECKOUT / "producers" / "hook.py").read_text())
    literals = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    home = Home(tmp_path)
    assert hook.EVENT_BYTES == limits.EVENT_BYTES
    assert (hook.WAITING_EVENTS, hook.WAITING_BYTES) == (limits.WAITING_EVENTS, limits.WAITING_BYTES)
    assert hook.START_AGAIN_SECONDS == hook_fallback.START_AGAIN_SECONDS
    assert home.socket.parent == home.stopped_marker.parent == tmp_path / "run"
    assert hook.STATE.startswith(
        f"EXISTS {keys.ALIVE}\r\nBITFIELD {keys.SERVING} GET u32 0\r\nXLEN {keys.EVENTS}\r\n".encode()
    )
    assert hook.STATE.endswith(f" 1 {keys.EVENTS} {limits.WAITING_BYTES}\r\n".encode())
    assert literals >= {
        OWN_SESSION_VARIABLE.encode(),
        home.keeper_socket.name,
        f"{home.unstored.name}/".encode(),
        keys.EVENTS.encode(),
        keys.HOOKS.encode(),
        str(limits.WAITING_REQUESTS).encode(),
        home.relay_socket.name,
        keys.Form.PRINTED.encode(),
        keys.Form.HOOK.encode(),
        b"/run",
        home.socket.name,
        home.starting_marker.name,
        home.stopped_marker.name,
    }
