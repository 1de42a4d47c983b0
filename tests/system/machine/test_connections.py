"""What leaves the machine, as strace sees it in every process."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ...support.commands import AFTERWORD
from ...support.harness import MODEL_SECONDS
from ...support.requirements import missing

pytestmark = pytest.mark.full


@pytest.fixture(autouse=True)
def _strace():
    if not shutil.which("strace"):
        missing("strace is not installed")


COMPILER = "afterword.shared.embedding.compiler"
MODEL, RERANKER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
HUB = re.compile(r"(.+\.)?(huggingface\.co|hf\.co)(\..+)?")  # a resolver may add its search domain
A_DAYS_USE = """
trap '"$0" ui --stop; "$0" down' EXIT
set -e
"$0" setup --agent claude-code
"$0" remember "Orders are kept in Postgres"
"$0" drain
"$0" search --mode vector "which database" | grep Postgres
"$0" doctor
"$1" -c 'import sys, urllib.request as r; assert b"Postgres" in r.urlopen(sys.argv[1]).read()' "$("$0" ui)"
"""
THROUGH_TORCH = """from afterword.config.settings import Settings
from afterword.shared.embedding.encoders import OnnxEncoder, TorchEncoder
from afterword.shared.embedding.model import compiled_model
model = compiled_model(Settings())
assert (TorchEncoder(model, "cpu").encode(["text"]) * OnnxEncoder(model, 1).encode(["text"])).sum() > 0.95"""


class Trace:
    """This runs a command, and holds what it and all its descendants asked of the network."""

    def __init__(self, stack, *command):
        file = stack.user.with_name(f"{stack.user.name}.trace")
        calls = "trace=connect,sendto,sendmsg,sendmmsg,execve,clone,clone3,fork,vfork"
        strace = ["strace", "-f", "-qq", "-yy", "--seccomp-bpf", "-s", "200", "-e", calls, "-o", file]
        subprocess.run(
            [*strace, *command], cwd=stack.user, env=stack.env, check=True, timeout=2 * MODEL_SECONDS
        )
        self._lines = [line.split(maxsplit=1) for line in file.read_text().splitlines()]

    def outside(self):
        """Returns the thread and the call for each address that is not loopback's, a resolver's included."""
        local = re.compile(r'"(127\.0\.0\.1|::1)"')
        addressed = (line for line in self._lines if "sa_family=AF_INET" in line[1])
        return [(thread, call) for thread, call in addressed if "htons(53)" in call or not local.search(call)]

    def names(self):
        """Returns the names in DNS queries, whose labels strace parts with escaped lengths."""
        sent = (call for _, call in self._lines if re.match(r"send\w+\(\d+<UDP", call))
        questions = (found for call in sent for found in re.findall(r"(?:\\0){6}(\\.+?)\\0\\0", call))
        return {re.sub(r"\\(\d{1,3}|[tnvfr])", ".", question).strip(".") for question in questions}

    def compiler_threads(self):
        threads = {thread for thread, call in self._lines if call.startswith("execve") and COMPILER in call}
        for thread, call in self._lines:
            if thread in threads and (child := re.match(r"(<\.\.\. )?(clone|v?fork).* = (\d+)$", call)):
                threads.add(child[3])
        return threads


@pytest.fixture
def newcomer(own_stack):
    """A user whose caches are empty and in their usual places, and whose environment invites telemetry."""
    stack = own_stack(ORT_DISABLE_TELEMETRY=0, HF_HUB_DISABLE_TELEMETRY=0, FASTAPI_OTEL_AUTO_CONFIGURE="true")
    stack.env |= {"AFTERWORD_REQUEST_TIMEOUT": "300", "AFTERWORD_START_TIMEOUT": "300"}  # strace slows it
    del stack.env["HF_HOME"], stack.env["AFTERWORD_CACHE_DIR"]
    return stack


def folders_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_first_start_only_downloads_the_model_and_nothing_later_connects(newcomer):
    def a_days_use():
        return Trace(newcomer, "bash", "-c", A_DAYS_USE, AFTERWORD, sys.executable)

    first = a_days_use()
    assert first.outside() and {thread for thread, _ in first.outside()} <= first.compiler_threads()
    assert [name for name in first.names() if not HUB.fullmatch(name)] == []
    assert folders_in(newcomer.user / ".cache") == ["afterword", "huggingface"]
    assert set(folders_in(newcomer.user)) <= {".cache", ".claude", ".claude.json", "afterword"}
    assert a_days_use().outside() == []

    # Another program fetches a newer revision, which a GPU must not take for the compiled one.
    [reference] = newcomer.user.glob(".cache/huggingface/hub/*/refs/main")
    reference.write_text("f" * 40)
    assert Trace(newcomer, sys.executable, "-c", THROUGH_TORCH).outside() == []
    assert folders_in(newcomer.user / ".cache") == ["afterword", "huggingface"]


@pytest.mark.parametrize(("kind", "name"), [("embedding", MODEL), ("cross-encoder", RERANKER)])
def test_a_downloaded_model_is_compiled_without_the_hub_and_a_partial_one_is_completed(newcomer, kind, name):
    def compiling(folder):
        trace = Trace(newcomer, sys.executable, "-m", COMPILER, kind, name, newcomer.user / folder)
        return trace, Path(newcomer.user, folder, "tokenizer.json").read_bytes()

    _, tokenizer = compiling("first")
    again, same_tokenizer = compiling("again")
    assert again.outside() == [] and same_tokenizer == tokenizer
    [snapshot] = newcomer.user.glob(".cache/huggingface/hub/*/snapshots/*")
    for absent in ("model.safetensors", "tokenizer.json"):
        (snapshot / absent).unlink()
        assert compiling(f"without {absent}")[1] == tokenizer and (snapshot / absent).exists()
