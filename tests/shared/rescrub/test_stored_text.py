"""What a rescrub takes out of a store's file, and what it leaves."""

import base64
import json
import sqlite3
from contextlib import closing

import pytest

from afterword.shared.model.stages import Stage
from afterword.shared.rescrub import passes
from afterword.shared.rescrub.findings import earlier_wordings
from afterword.shared.rescrub.progress import (
    Rules,
    follow_rules,
    has_stale_backup,
    is_running,
    rescrub_report,
)
from afterword.shared.scrub import MARKER
from afterword.shared.store.database import open_database
from afterword.shared.store.queues import queue_receipt, set_aside

from ...support.kept import Fixture, kept_names
from ...support.old_store import made_up, made_up_hex

MANIFEST = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  url: {}\n"
FORMS = {
    "printenv": lambda old, x: old.bash("printenv DB_PASSWORD", x),
    "password manager": lambda old, x: old.bash("op read op://prod/db/password", x),
    "vault": lambda old, x: old.bash("vault kv get -field=value secret/db", x),
    "described command": lambda old, x: old.hook(
        old.session.tool(
            "Bash", {"command": "aws ecr get-login-password", "description": "Log in"}, {"stdout": x}
        )
    ),
    "file read": lambda old, x: old.read("secrets/db_password.txt", x),
    "file shown": lambda old, x: old.bash("cat secrets/db_password.txt", x),
    "file written": lambda old, x: old.hook(
        old.session.tool(
            "Write", {"file_path": f"{old.session.folder}/secrets/db_password.txt", "content": x}
        )
    ),
    "define": lambda old, x: old.read("wp-config.php", f"<?php\ndefine( 'DB_PASSWORD', '{x}' );"),
    "manifest": lambda old, x: old.read("db.yaml", MANIFEST.format(x)),
    "another tool": lambda old, x: old.hook(
        old.session.tool("mcp__vault__get_secret", {"name": "prod/db"}, x)
    ),
    "next line": lambda old, x: old.prompt(f"here is the token\n{x}"),
    "login": lambda old, x: old.prompt(f"log in as admin / {x}"),
    "German": lambda old, x: old.prompt(f"das Passwort ist {x}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_record_loses_the_secret_that_its_context_gives_away_and_nothing_else(old, form):
    secret = made_up(12)
    before = old.record(FORMS[form](old, secret))
    report = old.rescrub()
    assert MARKER.sub(secret, old.record(before.id).text) == before.text
    assert not old.holds(secret)
    assert (report["secrets"], report["records"]) == (1, 1)


def test_a_random_prompt_and_an_encoded_token_go(old):
    secrets = [made_up(40), base64.b64encode(f"ghp_{made_up(36)}".encode()).decode()]
    old.prompt(secrets[0])
    old.bash("cat notes", f"see {secrets[1]} here")
    old.rescrub()
    assert not any(map(old.holds, secrets))


def test_hashes_that_a_command_explains_stay_even_if_a_person_pasted_them(old):
    commit, checksum = made_up_hex(40), made_up_hex(64)
    old.prompt(commit)
    kept = [old.bash("git rev-parse HEAD", commit), old.bash("sha256sum app.tar", f"{checksum}  app.tar")]
    before = [*map(old.record, kept)]
    old.rescrub()
    assert [*map(old.record, kept)] == before


def test_a_secret_goes_from_every_place_that_quotes_it(old):
    secret = made_up(14)
    earlier = old.bash(f"./connect -x{secret}", "connected")
    source = old.bash("printenv DB_PASSWORD", secret)
    marks = {
        "pinned": True,
        "guard": True,
        "triggers": [f"bash:connect {secret}"],
        "metadata": {"with": secret},
    }
    memory = old.memory(f"Staging takes `{secret}`", source, files=[f"keys/{secret}.txt"], **marks)
    db = old.db
    db.execute("INSERT INTO versions VALUES (?, ?, 1)", (memory, f"It was {secret}"))
    db.execute("INSERT INTO signatures VALUES (?, ?)", (f"refused {secret.lower()}", memory))
    db.execute("INSERT OR IGNORE INTO anchors VALUES (?, ?, 0)", (memory, secret))
    db.execute("INSERT INTO ratings VALUES ('r', 1, ?, 1, 'helped', 0, ?)", (memory, f"{secret} worked"))
    db.execute("UPDATE records SET left_out = ? WHERE id = ?", (f"handshake {secret}", earlier))
    detail = json.dumps({"steps": [f"make {secret}"], "sources": [source]})
    db.execute("INSERT INTO habits VALUES (1, 1, 'routine', ?, 1, ?)", (f"make {secret}", detail))
    set_aside(db, "cut", stage=Stage.SCRUB, reason="not JSON", payload=f"sent {secret} and more")
    queue_receipt(db, "reply", {"record": old.record(memory).to_dict()}, urgent=True)
    (log := old.home.logs / "dedup-0.log").write_text(
        f'{{"reason": "bad {secret}"}}\n{{"event": "started"}}\n'
    )
    unchanging = "SELECT id, seq, state, pinned, guard, count, (SELECT count(*) FROM sources) FROM records"
    before = [*map(tuple, db.execute(unchanging))]

    report = old.rescrub()

    assert not old.holds(secret)
    assert [*map(tuple, db.execute(unchanging))] == before
    assert [MARKER.sub("X", text) for (text,) in db.execute("SELECT text FROM versions")] == ["It was X"]
    assert db.execute("SELECT left_out FROM records WHERE id = ?", (earlier,)).fetchone()[0] == "handshake"
    assert log.read_text() == '{"reason": "bad **************"}\n{"event": "started"}\n'
    assert (report["secrets"], report["records"]) == (1, 3)


def test_a_quotation_that_a_title_or_an_episode_cut_short_goes(old):
    secret = made_up_hex(128)
    old.bash("openssl rand -hex 64", secret)
    old.bash(f"./sign --with {secret}")
    old.episode(old.prompt("Start the work on signing please"), old.prompt(f"Now sign with {secret}"))
    old.rescrub()
    assert not old.holds(secret[:12])


def test_a_plain_word_goes_only_from_what_was_derived_from_its_source(old):
    source = old.bash("printenv DB_PASSWORD", "postgres")
    derived, unrelated = old.memory("It printed postgres", source), old.prompt("Upgrade postgres")
    old.rescrub()
    assert [MARKER.sub("X", old.record(each).text) for each in (derived, unrelated)] == [
        "It printed X",
        "Upgrade postgres",
    ]


@pytest.mark.parametrize(
    ("value", "leaves_its_session", "leaves_others"),
    [
        (made_up(24), True, True),
        ("Wint3r" + "fell!9", True, True),
        ("blue-ferry-" + "2031", True, False),
        ("2>/dev/null", False, False),
    ],
    ids=["random", "one piece", "like a name", "like code"],
)
def test_a_value_is_followed_only_as_far_as_it_can_mean_nothing_else(
    old, value, leaves_its_session, leaves_others
):
    old.bash("printenv DB_PASSWORD", value)
    quoting = [old.bash(f"./run.sh --id {value}")]
    old.session.id = "another"
    quoting.append(old.bash(f"./run.sh --id {value}"))
    old.rescrub()
    assert [value not in old.record(each).text for each in quoting] == [leaves_its_session, leaves_others]


def test_a_secret_in_the_part_of_a_file_that_was_left_out_goes(old):
    secret, filler = made_up(12), "// a line about nothing much\n" * 100
    old.read("wp-config.php", f"{filler}define( 'DB_PASSWORD', '{secret}' );\nwombat();\n{filler}")
    assert old.holds(secret)
    old.rescrub()
    assert (old.holds(secret), old.holds("wombat")) == (False, True)


def test_a_rescrub_that_is_cut_short_again_and_again_still_finds_quotations(old, monkeypatch):
    monkeypatch.setattr(passes, "BATCH_ROWS", 1)
    secret = made_up(14)
    old.prompt(f"It answers to {secret} I think")
    old.bash("printenv DB_PASSWORD", secret)
    checked = []

    def die():
        checked.append(rescrub_report(old.db)["checked"])
        raise KeyboardInterrupt

    while not checked or is_running(old.db):
        try:
            report = old.rescrub(on_progress=die)
        except KeyboardInterrupt:
            assert len(checked) < 50
    assert checked[:3] == [1, 2, 2]
    assert (old.holds(secret), report["secrets"], report["records"]) == (False, 1, 2)


def test_only_stricter_rules_on_a_used_store_begin_one(old):
    def begins(*patterns):
        follow_rules(old.db, Rules.current(patterns))
        began = is_running(old.db)
        old.rescrub(*patterns)
        return began

    assert not begins()
    record = old.prompt("The code is in ticket ACME-1234")
    assert [begins(), begins("ACME-[0-9]+"), begins("ACME-[0-9]+"), begins(), begins("ACME-[0-9]+")] == [
        *(False, True, False, False, True)
    ]
    assert old.record(record).text == "The code is in ticket [REDACTED:custom]"
    assert not old.holds("ACME-")


@pytest.mark.parametrize("name", kept_names())
def test_an_automatic_backup_of_any_format_loses_its_secrets(old, tmp_path, name):
    own, quoted = made_up(14), made_up(14)
    old.bash("printenv DB_PASSWORD", quoted)
    old.home.backups.mkdir()
    backup = Fixture(name, tmp_path / "ada").unpack().store.rename(old.home.backups / "before-upgrade.db")
    summary = "SELECT count(*), (SELECT user_version FROM pragma_user_version) FROM records"
    with closing(sqlite3.connect(backup)) as db, db:
        text = f"log in as admin / {own} and then try {quoted}"
        assert db.execute("UPDATE records SET text = ? WHERE type = 'prompt'", (text,)).rowcount
        db.execute("DELETE FROM meta WHERE key = 'scrubbed_under'")  # as milder rules had left it
        before = db.execute(summary).fetchone()
    assert has_stale_backup(old.home, Rules.current(()))
    old.rescrub()
    assert not any(secret.encode() in backup.read_bytes() for secret in (own, quoted))
    assert not has_stale_backup(old.home, Rules.current(()))
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute(summary).fetchone() == before
    open_database(backup, back_up=False).close()


def test_earlier_wordings_are_each_choice_of_secrets_that_milder_rules_missed():
    assert earlier_wordings("use A1 or B2.", "use [REDACTED:token] or [REDACTED:password].") == [
        "use A1 or B2.",
        "use A1 or [REDACTED:password].",
        "use [REDACTED:token] or B2.",
    ]
