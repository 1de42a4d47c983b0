"""What a `.afterword` file may claim."""

import os
import shutil

import pytest

from afterword.shared.memory.projects.recognising import ensure_project
from afterword.shared.model.location import named
from afterword.shared.projects.locating import locate
from afterword.shared.protocol.projects import AcceptMarker

from ...support.claude_session import ClaudeSession
from ...support.repositories import clone, remote, repository


@pytest.mark.parametrize("claim", ["payroll", "PAYROLL", "general", "General"])
@pytest.mark.parametrize("owner_has_marker", [False, True])
def test_a_strangers_marker_claims_nothing_until_it_is_accepted(
    store, name_of, tmp_path, claim, owner_has_marker
):
    name_of(
        repository(tmp_path / "payroll", remote("payroll"), marker="payroll" if owner_has_marker else None)
    )
    stranger = repository(tmp_path / "stranger", remote("stranger"), marker=claim)
    store.hook(ClaudeSession(stranger).prompt("What do you know?"))
    assert [name_of(stranger), store.records()[0].project] == ["stranger", "stranger"]

    done = store.write(AcceptMarker(), location=locate(str(stranger)))
    assert (done.project, done.was) == (claim.lower(), "stranger")
    assert (
        name_of(stranger) == name_of(clone(stranger, tmp_path / "again", remote("stranger"))) == claim.lower()
    )


def test_a_marker_outside_git_claims_no_more_than_one_inside(name_of, tmp_path):
    name_of(repository(tmp_path / "payroll"))
    (tmp_path / "unpacked").mkdir()
    (tmp_path / "unpacked" / ".afterword").write_text("payroll")
    assert name_of(tmp_path / "unpacked") == "unpacked"


def test_a_marker_is_accepted_for_its_repository_and_not_for_its_folder(name_of, tmp_path):
    assert name_of(repository(tmp_path / "review", remote("ours"), marker="payroll")) == "payroll"
    shutil.rmtree(tmp_path / "review")
    assert name_of(repository(tmp_path / "review", remote("theirs"), marker="payroll")) == "review"


def test_a_marker_may_name_what_only_the_project_option_has_filled(store, name_of, tmp_path):
    session = ClaudeSession(repository(tmp_path / "elsewhere"), tmp_path / "transcripts")
    session.prompt("Prices are cents")
    store.import_file(session.write(), project="shop")
    assert name_of(repository(tmp_path / "storefront", marker="shop")) == "shop"
    assert name_of(repository(tmp_path / "stranger", marker="shop")) == "stranger"


def test_a_folders_name_does_not_take_a_project_that_a_marker_made(name_of, tmp_path):
    name_of(repository(tmp_path / "books", marker="payroll"))
    assert name_of(repository(tmp_path / "stranger" / "payroll")) == "stranger-payroll"


def test_a_repository_may_name_its_own_project_on_some_branches_only(name_of, tmp_path):
    for name, first in (("one", None), ("two", "two")):
        folder = repository(tmp_path / name, marker=first)
        names = {name_of(folder)}
        (folder / ".afterword").unlink() if first else (folder / ".afterword").write_text(name)
        assert names | {name_of(folder)} == {name}


def test_one_marker_above_several_repositories_joins_them(name_of, tmp_path):
    folders = [repository(tmp_path / "acme" / name, remote(name)) for name in ("api", "web")]
    (tmp_path / "acme" / ".afterword").write_text("acme-all")
    assert {name_of(folder) for folder in folders} == {"acme-all"}


def test_markers_divide_a_repository_and_survive_its_renaming(name_of, tmp_path):
    mono = repository(tmp_path / "mono")
    for name, content in (("api", "backend"), ("web", ""), ("docs", "")):
        (mono / name).mkdir()
        (mono / name / ".afterword").write_text(content)
    parts = ("api", "web", "docs", ".")
    assert [name_of(mono / part) for part in parts] == ["backend", "web", "docs", "mono"]
    mono = mono.rename(tmp_path / "renamed")
    assert [name_of(mono / part) for part in parts] == ["backend", "web", "docs", "mono"]


def test_an_empty_marker_does_not_inherit_what_was_in_its_folder(name_of, tmp_path):
    before = name_of(repository(tmp_path / "review"))
    shutil.rmtree(tmp_path / "review")
    assert name_of(repository(tmp_path / "review", marker="")) != before


@pytest.mark.parametrize("target", ["../outside.txt", ".git/HEAD", ".env"])
def test_a_marker_that_is_a_link_to_a_private_file_is_not_followed(name_of, tmp_path, target):
    shop = repository(tmp_path / "shop")
    for file in ("../outside.txt", ".env"):
        (shop / file).write_text("first-line\n")
    (shop / ".afterword").symlink_to(target)
    assert name_of(shop) == "shop"


def test_a_marker_may_be_a_link_within_its_repository(name_of, tmp_path):
    shop = repository(tmp_path / "shop")
    (shop / "src" / "name").write_text("storefront\n")
    (shop / ".afterword").symlink_to("src/name")
    assert name_of(shop) == "storefront"


def test_a_marker_that_is_a_pipe_holds_nothing_up(name_of, tmp_path):
    os.mkfifo(repository(tmp_path / "shop") / ".afterword")
    assert name_of(tmp_path / "shop") == "shop"


def test_the_general_scope_can_still_be_named_outright(store):
    assert ensure_project(store.db, named("general")).id == 0
