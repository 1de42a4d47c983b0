"""A purged project leaves nothing by which its repository could be told, but for what the purge names."""

import subprocess

import pytest

from afterword.shared.projects.locating import locate
from afterword.shared.protocol.feedback import Pause

from ....support.claude_session import ClaudeSession
from ....support.scenes import RULE, fix_billing

REMOTE, FOLDER = "git.example.com/acmeclient/portal", "hushhush"


@pytest.fixture
def worked(tmp_path):
    checkout = tmp_path / FOLDER / "portal"
    checkout.mkdir(parents=True)
    for arguments in (["init", "-q"], ["remote", "add", "origin", f"https://{REMOTE}.git"]):
        subprocess.run(["git", *arguments], cwd=checkout, check=True)
    session = fix_billing(ClaudeSession(checkout, tmp_path / FOLDER / "transcripts"))
    session.prompt(RULE)
    return session


@pytest.mark.parametrize("route", ["transcript", "hooks", "export"])
def test_its_remote_and_folders_go_and_no_import_brings_them_back(shop, worked, route):
    shop.watches(worked, project=None)
    location = locate(str(worked.folder))
    shop.write(Pause(what=["capture"], since=1, until=2), location=location)
    exported = shop.exported()
    assert shop.holds("acmeclient") and shop.holds(FOLDER)

    left = "\n".join(shop.forget(project="portal", purge=True).out_of_reach)
    assert all(each in left for each in ("the project's names", "sessions' ids", "pauses"))
    assert not shop.holds("acmeclient") and not shop.holds(FOLDER)

    if route == "transcript":
        shop.watches(worked, project=None)
    elif route == "hooks":
        shop.hook(*worked.payloads, at=1_000)
    else:
        shop.merge(exported)
    assert (shop.records(), shop.holds("acmeclient"), shop.holds(FOLDER)) == ([], False, False)


@pytest.mark.full
def test_they_are_in_no_file_of_the_home(fragile, worked):
    fragile.hook(worked.payloads[0])
    fragile.cli("import", worked.write())
    fragile.cli("pause", "--for", "1h", cwd=worked.folder)
    fragile.cli("consolidate")
    assert fragile.files_holding("acmeclient")
    assert str(worked.transcript) in fragile.cli("forget", "--project", "portal", "--purge").stdout
    assert fragile.files_holding("acmeclient") + fragile.files_holding(FOLDER) == []
