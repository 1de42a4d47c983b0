"""What a folder's files say: its branch, and the commands of its manifests."""

import json
import os

import pytest

from afterword.shared.model.hook_calls import DETACHED, CheckoutState
from afterword.shared.projects.checkout_state import commands_at, state_of
from afterword.shared.projects.head import branch_at
from afterword.shared.projects.manifests import MANIFEST_BYTES

from ...support.repositories import commit, empty_repository, git

SCRIPTS = json.dumps({"scripts": {"test": "vitest", "build": "vite build"}}, indent=1)
MANIFESTS = [
    ({"package.json": SCRIPTS}, {"test": ["npm test"], "build": ["npm run build"]}),
    ({"package.json": SCRIPTS, "yarn.lock": ""}, {"test": ["yarn test"], "build": ["yarn run build"]}),
    ({"package.json": SCRIPTS, "bun.lock": ""}, {"test": ["bun run test"], "build": ["bun run build"]}),
    (
        {"package.json": '{"packageManager": "pnpm@9.1.0", "scripts": {"start": "a"}}', "yarn.lock": ""},
        {"run": ["pnpm start"]},
    ),
    ({"package.json": '{"scripts": {"test": "echo no test specified && exit 1"}}'}, {}),
    (
        {"Makefile": "test: build\n\tgo test\nlint := x\n# run:\n.PHONY: dev\nfmt build:\n\ttrue\n"},
        {"test": ["make test"], "build": ["make build"], "format": ["make fmt"]},
    ),
    (
        {"justfile": "test *args:\n  a\nbuild := 'x'\n@lint:\n  b\nalias dev := test\n"},
        {"test": ["just test"], "lint": ["just lint"], "run": ["just dev"]},
    ),
    ({"Taskfile.yml": "tasks:\n  test:\n    dev: x\nvars:\n  build: y\n"}, {"test": ["task test"]}),
    (
        {"mise.toml": '[tasks.lint]\nrun = "a"\n', "go.mod": "module shop\n"},
        {"test": ["go test ./..."], "build": ["go build ./..."], "lint": ["mise run lint"]},
    ),
    (
        {"pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8"]\n[tool.ruff]\n', "uv.lock": ""},
        {"test": ["uv run pytest"], "lint": ["uv run ruff check"], "format": ["uv run ruff format"]},
    ),
    (
        {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\npytest = "8"\n'},
        {"test": ["poetry run pytest"]},
    ),
    (
        {"Cargo.toml": '[package]\nname = "shop"\n'},
        {"test": ["cargo test"], "build": ["cargo build"], "lint": ["cargo clippy"], "format": ["cargo fmt"]},
    ),
]


@pytest.fixture
def checkout(tmp_path):
    commit(empty_repository(tmp_path / "shop"), "Begin", "src/a.py")
    return tmp_path / "shop"


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "bom"]
)
@pytest.mark.parametrize(("files", "commands"), MANIFESTS, ids=[" ".join(files) for files, _ in MANIFESTS])
def test_the_commands_of_a_manifest(tmp_path, files, commands, saved):
    for name, text in files.items():
        (tmp_path / name).write_bytes(saved(text).encode())
    assert commands_at(str(tmp_path)) == commands


@pytest.mark.parametrize("name", ["package.json", "pyproject.toml", "mise.toml", "Cargo.toml", "Makefile"])
@pytest.mark.parametrize(
    "content",
    [
        b"{[",
        b"\xff\x00",
        b"[" * 50_000,
        b'{"scripts": 3}',
        b"tool = 3\ntasks = 4",
        b"test:\n" * MANIFEST_BYTES,
    ],
    ids=["malformed", "binary", "deep", "json", "toml", "huge"],
)
def test_a_bad_manifest_names_nothing_and_hides_no_other(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    assert commands_at(str(tmp_path)) == {"test": ["pytest"]}


def test_a_pipe_in_a_manifests_place_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "Makefile")
    assert commands_at(str(tmp_path)) == {}


def test_a_package_of_a_workspace_has_its_own_scripts_and_the_workspaces_manager(checkout):
    (checkout / "pnpm-lock.yaml").touch()
    (checkout / "Makefile").write_text("lint:\n")
    assert commands_at(str(checkout / "src")) == {"lint": ["make lint"]}
    (checkout / "src" / "package.json").write_text('{"scripts": {"test": "a"}}')
    assert commands_at(str(checkout / "src")) == {"test": ["pnpm test"]}


def test_the_branch_of_a_checkout_and_of_its_worktrees(checkout, tmp_path):
    git(checkout, "worktree", "add", "-b", "feature/größe", tmp_path / "feature")
    git(checkout, "worktree", "add", "--detach", tmp_path / "detached")
    other = empty_repository(tmp_path / "other")
    folders = (checkout / "src", tmp_path / "feature", tmp_path / "detached", tmp_path)
    assert [branch_at(str(each)) for each in folders] == ["main", "feature/größe", DETACHED, None]
    assert branch_at(str(checkout), str(tmp_path / "feature")) == "feature/größe"
    assert branch_at(str(tmp_path / "feature"), str(other)) == "feature/größe"


def test_a_branch_that_is_being_rebased_keeps_its_name(checkout):
    commit(checkout, "Go on", "src/a.py")
    git(checkout, "rebase", "--interactive", "HEAD~1", GIT_SEQUENCE_EDITOR="sed -i.old s/^pick/edit/")
    assert git(checkout, "branch", "--show-current") == "" and branch_at(str(checkout)) == "main"


@pytest.mark.parametrize("folder", [None, "", "relative", "/no/such/folder", "/a\0b"])
def test_a_folder_that_is_not_here_says_nothing(folder):
    assert state_of(folder, for_opening=True) == CheckoutState()


@pytest.mark.parametrize("name", ["deno.json", "deno.jsonc"])
def test_denos_manifest_may_have_comments_and_trailing_commas(tmp_path, name):
    (tmp_path / name).write_text(
        '// Ours\n{"tasks": {\n  "dev": "deno run https://x.test/*,}",\n  /* "build": "b", */\n'
        '  "test": "deno test", // all\n},}'
    )
    assert commands_at(str(tmp_path)) == {"test": ["deno task test"], "run": ["deno task dev"]}
