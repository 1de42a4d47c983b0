import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from afterword.config.home import Home
from afterword.producers import hook, hook_fallback
from afterword.shared.model import limits
from afterword.shared.protocol import keys

from .harness import CHECKOUT

BOTTOM = {"shared", "config"}
MAY_IMPORT = {
    "shared": BOTTOM,
    "config": BOTTOM,
    "producers": BOTTOM | {"producers"},
    "workers": BOTTOM | {"producers", "workers"},
    "ops": BOTTOM | {"producers", "ops"},
    "client": BOTTOM | {"producers", "ops", "client"},
}
HEAVY = {"numpy", "faiss", "tantivy", "onnxruntime", "torch", "sentence_transformers"}


def imports_of(file):
    package = ".".join(("afterword", *file.relative_to(CHECKOUT).parent.parts))
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    upward = [
        (file.name, name)
        for file in (CHECKOUT / layer).rglob("*.py")
        for name in imports_of(file)
        if name.startswith("afterword.") and name.split(".")[1] not in MAY_IMPORT[layer]
    ]
    assert upward == []


@pytest.mark.parametrize("module", ["afterword.client", "afterword.client.cli"])
def test_importing_the_client_loads_no_model_or_index_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not HEAVY & set(loaded.stdout.split())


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
        home.keeper_socket.name,
        f"{home.unstored.name}/".encode(),
        keys.EVENTS.encode(),
        keys.REQUESTS.encode(),
        str(limits.WAITING_REQUESTS).encode(),
        home.relay_socket.name,
        keys.Form.PRINTED.encode(),
        keys.Form.HOOK.encode(),
        b"/run",
        home.socket.name,
        home.starting_marker.name,
        home.stopped_marker.name,
    }
