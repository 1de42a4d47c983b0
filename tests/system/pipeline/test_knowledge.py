import shutil

import pytest

from afterword.client import InvalidInput
from afterword.producers.knowledge.files import FILE_BYTES, FILE_LINES, stamps_on_disk

from ...support.harness import Stack, wait_for
from ...support.mcp_server import serving

STYLE = "# Python\n\n## Testing\n\nUse pytest with fixtures.\n\n## Logging\n\nUse structlog everywhere.\n"
TOKEN = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"


@pytest.fixture(scope="module")
def _library(tmp_path_factory):
    """A stack of its own, since standards are seen from every project."""
    stack = Stack(tmp_path_factory.mktemp("library"))
    try:
        yield stack.up()
    finally:
        stack.down()


@pytest.fixture
def library(_library):
    yield _library
    for folder in ("standards", "languages", "projects"):
        shutil.rmtree(_library.home.root / folder, ignore_errors=True)


def put(stack, path, content):
    file = stack.home.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def sections(stack, project="shop"):
    stack.drain()
    with stack.client(project) as memory:
        return {hit.title: hit for hit in memory.list(kind="document")}


def test_each_folder_is_seen_from_its_projects(library):
    put(
        library,
        "standards/git.MD",
        b"\xef\xbb\xbf---\r\ntags: [vcs]\r\n---\r\n# Git\r\n\r\nRebase first.\r\n",
    )
    put(library, "languages/python/style.markdown", STYLE)
    put(library, "projects/Shop.md", "# Releases\nOn Tuesdays.")
    put(library, "projects/api/ops/notes.md", "# Pager\nAsk the rota.")
    put(library, "standards/.draft.md", "# Hidden\nNo.")
    put(library, "standards/notes.txt", "# Text\nNo.")
    everywhere = {"Git", "Python > Testing", "Python > Logging"}
    assert set(sections(library)) == everywhere | {"Releases"}
    assert set(sections(library, "api")) == everywhere | {"Pager"}
    assert library.found("new", "vcs") == ["# Git\n\nRebase first."]
    assert library.found("api", "Tuesdays") == []
    assert [(each["path"], each["sections"]) for each in library.json("documents", "--project", "shop")] == [
        ("languages/python/style.markdown", 2),
        ("projects/Shop.md", 1),
        ("standards/git.MD", 1),
    ]


def test_the_store_follows_edits_renames_and_deletions(library):
    def vectors(hit):
        return library.rows("SELECT p.id FROM pieces p JOIN records r USING (seq) WHERE r.id = ?", hit.id)

    file = put(library, "languages/python.md", STYLE)
    testing, logging = (sections(library)[f"Python > {name}"] for name in ("Testing", "Logging"))
    embedded = vectors(testing)
    file.write_text("Read this first.\n\n" + STYLE.replace("structlog", "loguru"))
    assert sections(library)["Python > Logging"].id == logging.id
    assert library.found("shop", "structlog") == [] != library.found("shop", "loguru")

    file = file.rename(file.with_name("snakes.md"))
    moved = sections(library)["Python > Testing"]
    assert (moved.id, moved.ref) == (testing.id, "languages/snakes.md")
    assert vectors(moved) == embedded != []
    assert moved.text in library.found("shop", "snakes")

    file.unlink()
    assert sections(library) == {} and library.found("shop", "pytest") == []
    library.cli("forget", logging.id, "--purge")
    assert library.files_holding("loguru") == []


def test_an_edit_is_noticed_without_being_asked(library):
    put(library, "standards/review.md", "# Review\nTwo approvals from the walrus team.")
    assert wait_for(lambda: library.found("shop", "walrus")) == [
        "# Review\nTwo approvals from the walrus team."
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("# Café".encode("latin-1"), "is not UTF-8"),
        ("# Cafe".encode("utf-16-le"), "is not UTF-8"),
        (b"x" * (FILE_BYTES + 1), "split it"),
        (b"- x\n" * (FILE_LINES + 1), "split it"),
    ],
    ids=["latin-1", "utf-16", "large", "long"],
)
def test_an_unusable_file_is_reported_and_loses_nothing(library, content, reason):
    file = put(library, "languages/python.md", STYLE)
    before = sections(library)
    file.write_bytes(content)
    assert sections(library) == before
    status = library.status()
    assert status.set_aside == 1 and "languages/python.md" in status.last_set_aside
    assert reason in status.last_set_aside
    file.write_text(STYLE)
    assert sections(library) == before and library.status().set_aside == 0


def test_a_secret_stays_in_its_file(library):
    file = put(
        library, "standards/ci.md", f"# CI\nLog in with {TOKEN}\n<private>\n# Plans\nnarwhal\n</private>"
    )
    assert "Log in with [REDACTED" in sections(library)["CI"].text
    assert library.files_holding(TOKEN) == library.files_holding("narwhal") == [file]


def test_a_section_is_read_by_the_agent_and_changed_only_in_its_file(library, tmp_path):
    put(library, "languages/python.md", STYLE)
    testing = sections(library)["Python > Testing"].id
    with serving(library, tmp_path) as server, library.client() as memory:
        assert server.call("search", query="how to write tests").startswith(
            f"- [{testing}, languages/python.md]"
        )
        assert "structlog" in server.call("show", id=testing).partition("After:")[2]
        assert "languages/python.md (2)" in server.call("status")
        assert "Change or delete that file" in server.call("forget", id=testing, fails=True)
        for change in (lambda id: memory.edit(id, "Use nose"), memory.forget, memory.archive):
            with pytest.raises(InvalidInput, match=r"languages/python\.md"):
                change(testing)


def test_links_are_followed_but_not_in_circles(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "git.md").touch()
    (tmp_path / "shared" / "again").symlink_to(tmp_path / "shared")
    (tmp_path / "shared" / "broken.md").symlink_to(tmp_path / "nowhere")
    (tmp_path / "standards").symlink_to(tmp_path / "shared")
    assert list(stamps_on_disk(tmp_path)) == ["standards/git.md"]
