"""Stores that become shared, are left behind, or move to another machine."""

import subprocess

import pytest

from ...support.commands import AFTERWORD
from ...support.harness import wait_for
from .server import Developer, Server

pytestmark = pytest.mark.full


@pytest.fixture
def server(tmp_path):
    yield (started := Server(tmp_path).start())
    started.kill()


def test_a_store_that_becomes_shared_keeps_its_owners_preferences_private(own_stack, server, project):
    owner, words = own_stack(), "Danish tabs cents"
    for text, scope in (
        ("Answer in Danish", "general"),
        ("I prefer tabs", "project"),
        ("Prices are cents", "project"),
    ):
        assert not owner.json("remember", text, "--scope", scope, "--project", project)["author"]
    owner.env["AFTERWORD_REDIS_URL"] = server.url
    assert "`afterword up` moves it" in owner.cli("list", check=False).stderr
    assert "store, scrub, embed, relay" in owner.cli("up").stdout
    guest = own_stack(AFTERWORD_REDIS_URL=server.url, AFTERWORD_AUTHOR="guest")
    [shared] = guest.json("list", "--project", project)
    assert shared["text"] == "Prices are cents" and shared["author"] == owner.json("status")["author"]
    owner.drain()
    assert (len(owner.found(project, words)), guest.found(project, words)) == (3, [shared["text"]])
    del owner.env["AFTERWORD_REDIS_URL"]
    owner.cli("up")
    assert len(owner.found(project, words)) == 3


def test_one_person_needs_only_the_url_of_a_redis_on_their_machine(own_stack, server, project):
    alone = own_stack(AFTERWORD_REDIS_URL=server.url)
    alone.cli("remember", "Ferries leave hourly", "--project", project)
    assert alone.found(project, "ferries") and alone.processes("redis") == []


def test_whoever_joins_takes_their_pauses_along_and_can_bring_their_store(own_stack, server, tmp_path):
    team, cy = own_stack(AFTERWORD_REDIS_URL=server.url).up(), own_stack()
    diary, shop = (Developer(cy, tmp_path / name) for name in ("diary", "shop"))
    for each in (diary, shop):
        each.checkout.mkdir()
    shop.cli("remember", "Prices are cents")
    diary.cli("pause")
    session = diary.session()
    session.follow_the_clock()
    diary.send(session.prompt("Dear diary, before joining"))

    cy.home.settings_file.write_text(f"redis_url = '{server.url}'")
    joined = cy.cli("setup", "--agent", "claude-code")
    assert "no longer searched" in joined.stdout
    assert "no project shop" in joined.stderr
    shop.send(shop.session().prompt("Not yet for the team"))
    cy.hook(shop.session().prompt("Nor under its name"), "shop")
    cy.cli("drain")
    assert team.rows("SELECT name FROM projects") == [("general",)]

    assert "export --project shop" in cy.cli("projects", "send", "shop").stdout
    diary.send_project()
    reply = session.reply("Dear diary, after joining")
    session.write()
    diary.send(reply)
    shop.send(shop.session().prompt("Dear colleagues"))
    (tmp_path / "shop.jsonl").write_text(cy.cli("export", "--project", "shop").stdout)
    cy.cli("import", tmp_path / "shop.jsonl")
    cy.cli("drain")
    assert sorted(text for (text,) in team.rows("SELECT text FROM records WHERE kind != 'episode'")) == [
        "Dear colleagues",
        "Prices are cents",
    ]
    assert shop.texts("list") == ["Prices are cents"]


def test_a_store_moves_without_loss_and_its_old_host_cannot_take_it_back(
    own_stack, server, tmp_path, project
):
    old, new, laptop = (
        own_stack(AFTERWORD_REDIS_URL=server.url, AFTERWORD_PROJECT=project) for _ in range(3)
    )
    old.cli("up")
    bob = Developer(laptop, tmp_path)
    bob.cli("up")
    bob.cli("remember", "Before the move")
    backup = old.json("backup")["file"]
    assert "and runs" in new.cli("restore", backup, check=False).stderr

    old.cli("down")
    assert "were stopped. Run `afterword up`" in old.cli("status", check=False).stderr
    bob.send(bob.session().prompt("During the move"))
    wait_for(lambda: "is not running. Run `afterword up` there" in bob.cli("status", check=False).stderr)
    assert "is not running" in bob.cli("list", check=False).stderr
    new.cli("restore", backup)
    new.cli("up", "--only", "store,scrub,embed")
    bob.cli("remember", "After the move")

    new.cli("down")
    server.kill()
    server.start()
    old.cli("up")  # it has not heard of the move, and Redis has forgotten it
    new.cli("up")
    assert "runs: scrub, embed, relay" in old.cli("up").stdout
    wait_for(lambda: laptop.status().healthy)
    bob.cli("drain")
    assert sorted(laptop.found(project, "move")) == ["After the move", "Before the move", "During the move"]


def test_a_store_in_the_foreground_outlasts_a_restore_and_its_supervisor(own_stack, server, project):
    host = own_stack(AFTERWORD_REDIS_URL=server.url)
    with subprocess.Popen(
        [AFTERWORD, "up", "--foreground"], env=host.env, stdout=subprocess.PIPE
    ) as container:
        try:
            container.stdout.readline()
            host.cli("remember", "Kept in the backup", "--project", project)
            host.cli("restore", host.json("backup")["file"])
            (first := host.processes("supervisor")[0]).kill()
            wait_for(lambda: set(host.processes("supervisor")) - {first} and host.status().healthy)
            assert container.poll() is None and host.found(project, "backup")
        finally:
            container.terminate()
    assert container.returncode == 0 and host.processes() == []
