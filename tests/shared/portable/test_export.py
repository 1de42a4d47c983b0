import codecs
import gzip
import json
import secrets
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from afterword.shared.memory.forgetting.cascade import Cascade
from afterword.shared.memory.forgetting.restoring import forget_again
from afterword.shared.portable.merging import merge_batch
from afterword.shared.protocol.episodes import CloseEpisodes, StartEpisode
from afterword.shared.protocol.merging import Merge
from afterword.shared.protocol.messages import validated
from afterword.shared.store.backups.drafts import remove_side_files
from afterword.shared.store.database import open_database
from afterword.shared.store.pauses import paused
from afterword.shared.store.records import delete_record
from afterword.shared.store.tombstones import is_buried

from ...support.claude_session import play_everything
from ...support.commands import AFTERWORD
from ...support.files import entries_of, export_of, fates, import_text, written_by_hand
from ...support.repositories import commit, empty_repository
from ...support.scenes import RULE, fix_billing, said, sibling, texts
from .test_format import FIELDS, MODELS

QUERIES = ("billing tests", "deploy", "which package manager", "数据库")


def live_a_little(stack, session):
    """Leaves a row in every table that is exported. Returns the transcripts."""
    project = session.folder.name
    sessions = [fix_billing(session), sibling(session), sibling(session)]
    play_everything(sessions[1])
    for _ in range(2):
        sessions[2].bash("git status", "clean")
    transcripts = [each.write() for each in sessions]
    stack.cli("import", *transcripts)
    checkout = empty_repository(session.folder.parent / f"{project}-checkout")
    commit(checkout, "Count in cents, because floats drift", "billing.py")
    stack.cli("import", checkout, "--project", project)
    stack.import_conversation(project, [said(RULE, days_ago=9), said("A secret plan", "s2", 3)])
    with stack.client(project) as memory:
        memory.pin(memory.remember("Use npm for installing packages").id)
        memory.remember("We switched to pnpm, never use npm")
        edited = memory.remember("Totals are in billing.py", metadata={"topic": "数据库\u2028"})
        memory.edit(edited.id, "Totals are in billing.py, in cents: 数据库")
        memory.remember("Ask before a deploy", triggers=["bash:deploy"], guard=True)
        memory.archive(memory.remember("The old wiki is at wiki.example").id)
        memory.forget(memory.remember("A mistake", scope="general").id)
        memory.forget(session="s2", project=project)
        memory.rate([{"id": edited.id, "rating": "cited", "evidence": "quoted it"}], session=session.id)
        send = memory._here.in_session(session.id).send
        goal = send(StartEpisode(goal="Ship the refunds")).id
        send(CloseEpisodes(episode=goal, outcome="success", summary="Shipped"))
        memory.consolidate()
        memory.drain(600)
        assert stack.hook(sibling(session).hook("SessionStart", source="startup"))
        with closing(sqlite3.connect(stack.home.database, timeout=20)) as db, db:
            db.execute("INSERT INTO syntheses VALUES (?, 1700000000)", (goal,))
        stack.cli("pause", "--project", project)
        stack.cli("resume", "--project", project)
        memory.consolidate()
        memory.drain(600)
    return transcripts


def scores(stack, project):
    with stack.client(project) as memory:
        return {
            (query, mode, hit.id): hit.score
            for query in QUERIES
            for mode in ("keyword", "hybrid")
            for hit in memory.search(query, limit=100, mode=mode)
        }


@pytest.mark.full
def test_an_empty_home_that_imports_an_export_is_the_same_home(own_stack, session, project):
    old, new = own_stack().up(), own_stack().up()
    transcripts = live_a_little(old, session)
    assert [table for table in (*MODELS, *FIELDS) if not old.rows(f"SELECT 1 FROM {table}")] == []
    export = export_of(old)
    stored = len(entries_of(export))

    assert fates(import_text(new, export)) == {"stored": stored}
    assert export_of(new) == export
    new.drain()
    new.cli("consolidate")
    assert fates(import_text(new, export)) == {"known": stored}
    assert export_of(new) == export
    for table in (*MODELS, *FIELDS):
        count = f"SELECT count(*) FROM {table}"
        assert (table, new.rows(count)) == (table, old.rows(count))
    old.cli("reindex")  # until they are merged away, deleted records count in a word's frequency
    old.drain()
    assert scores(new, project) == pytest.approx(scores(old, project), abs=1e-3)

    again = new.json("import", *transcripts)
    assert (again["stored"], again["folded"]) == (0, 0)
    assert new.import_conversation(project, [said("A secret plan", "s2", 3)])["forgotten"] == 1


def test_the_later_change_wins_and_the_other_wording_is_kept(stack, elsewhere, memory, project):
    one, two = memory.remember("Invoices are numbered by year"), memory.remember("The cache lives an hour")
    import_text(elsewhere, export_of(stack, "--project", project))
    with elsewhere.client(project) as there:
        there.edit(one.id, "Invoices are numbered by month")
        memory.edit(one.id, "Invoices are numbered by day")
        memory.edit(two.id, "The cache lives a day")
        there.edit(two.id, "The cache lives a week")
        report = import_text(elsewhere, export_of(stack, "--project", project))
        assert fates(report) == {"updated": 1, "kept": 1}
        assert texts(there.list()) == ["Invoices are numbered by day", "The cache lives a week"]
    versions = [each["text"] for each in elsewhere.json("show", one.id)["versions"]]
    assert "Invoices are numbered by month" in versions
    assert elsewhere.found(project, "day") == ["Invoices are numbered by day"]


def test_memories_from_two_homes_are_weighed_against_each_other(stack, elsewhere, memory, project):
    memory.remember("Use npm for installing packages")
    with elsewhere.client(project) as there:
        there.remember("We switched to pnpm, never use npm")
    import_text(stack, export_of(elsewhere, "--project", project))
    memory.consolidate()
    assert texts(memory.list()) == ["We switched to pnpm, never use npm"]


def test_what_was_forgotten_here_does_not_come_back(stack, memory, project):
    turns = [said(RULE), said("Rename the dugong module", "s2"), said("Port the heron importer", "s3")]
    stack.import_conversation(project, turns)
    saved = memory.remember("The numbat host is being retired")
    memory.consolidate()
    export = export_of(stack, "--project", project)
    [prompt] = [each for each in memory.list(kind="observation") if each.text == RULE]
    memory.forget(prompt.id)
    memory.forget(saved.id)
    memory.forget(session="s2", project=project)

    for options in ((), ("--project", f"{project}-copy")):
        assert fates(import_text(stack, export, *options)).keys() == {"forgotten", "known"}
    after = export_of(stack)
    assert [word for word in ("dugong", "numbat") if word in after] == []
    assert RULE not in export_of(stack, "--project", project)
    assert "heron" in after


def test_an_import_deletes_nothing(stack, elsewhere, memory, project):
    saved = memory.remember("The ibex host is being retired")
    import_text(elsewhere, export_of(stack, "--project", project))
    memory.forget(saved.id)
    import_text(elsewhere, export_of(stack, "--project", project))
    assert elsewhere.found(project, "ibex") == [saved.text]


@pytest.mark.full
def test_filters_and_another_project(stack, elsewhere, memory, project):
    stack.import_conversation(project, [said("Old news", days_ago=30), said("Fresh news", "s2", 1)])
    stack.import_conversation(f"{project}-other", ["Not this project's"])
    recent = export_of(stack, "--project", project, "--since", "7d")
    assert [each["text"] for each in entries_of(recent)] == ["Fresh news"]
    assert [each["name"] for each in entries_of(recent, "session")] == ["s2"]
    assert f"{project}-other" not in recent
    old = export_of(stack, "--project", project, "--until", "7d")
    assert [each["text"] for each in entries_of(old)] == ["Old news"]
    assert "No project" in stack.cli("export", "--project", "nowhere", check=False).stderr

    assert import_text(elsewhere, recent, "--dry-run")["read"] == {"observation": 1}
    assert not elsewhere.found(project, "news")
    import_text(elsewhere, recent, "--project", f"{project}-new")
    assert (elsewhere.found(f"{project}-new", "news"), elsewhere.found(project, "news")) == (
        ["Fresh news"],
        [],
    )


def test_a_file_that_was_edited_by_hand_is_checked_and_scrubbed(stack, project, tmp_path):
    token = f"ghp_{secrets.token_hex(18)}"
    common = {"project": project, "kind": "memory"}
    everywhere = dict.fromkeys(("text", "title", "left_out", "ref", "command", "type"), f"see {token}")
    nested = {
        "metadata": {"deep": [token]},
        "files": [token],
        "triggers": [f"bash:{token}"],
        "session": {"project": project, "agent": "codex", "name": token},
        "versions": [{"text": token, "replaced_at": 1}],
        "audit": [{"time": 1, "action": "created", "cause": token}],
    }
    ids = [secrets.token_hex(6) for _ in range(3)]
    file = written_by_hand(
        tmp_path / "edited.jsonl",
        common | {"id": ids[0]} | everywhere | nested,
        common | {"id": "x", "text": "No such state", "state": token},
        common | {"id": ids[1], "text": "A ring", "state": "superseded", "replaced_by": ids[2]},
        common | {"id": ids[2], "text": "A ring", "state": "superseded", "replaced_by": ids[1]},
    )
    done = stack.cli("import", file, "--json")
    report = json.loads(done.stdout)
    assert fates(report["stores"][0]) == {"stored": 2, "kept": 1}
    assert [(each["line"], "`state`" in each["reason"]) for each in report["damaged"]] == [(3, True)]
    assert token not in done.stdout + done.stderr
    assert stack.found(project, "see") and not stack.files_holding(token)


@pytest.mark.parametrize("packed", [False, True])
def test_windows_line_ends_a_byte_order_mark_and_gzip(stack, project, tmp_path, packed):
    record = {"id": secrets.token_hex(6), "project": project, "kind": "memory", "text": "Café opens at nine"}
    plain = written_by_hand(tmp_path / "export.jsonl", record).read_bytes()
    content = codecs.BOM_UTF8 + plain.replace(b"\n", b"\r\n")
    file = tmp_path / ("export.jsonl.gz" if packed else "export.txt")
    file.write_bytes(gzip.compress(content) if packed else content)
    assert "1 stored" in stack.cli("import", file).stdout
    assert stack.found(project, "café") == [record["text"]]


@pytest.mark.parametrize(("path", "pack"), [("-", bytes), ("/dev/stdin", gzip.compress)])
def test_an_export_may_come_through_a_pipe(real_stack, project, tmp_path, path, pack):
    stack, token = real_stack, f"ghp_{secrets.token_hex(18)}"
    record = {"id": secrets.token_hex(6), "project": project, "kind": "memory", "text": f"Piped {token}"}
    content = pack(written_by_hand(tmp_path / "export.jsonl", record).read_bytes())
    done = subprocess.run([AFTERWORD, "import", path], env=stack.env, input=content, capture_output=True)
    assert b"1 stored" in done.stdout, done.stderr
    assert stack.found(project, "piped") and not stack.files_holding(token)


def merged(db, *entries):
    return merge_batch(db, validated(Merge, {"cause": "an import", "entries": entries}), None).records


def test_an_imported_pause_ends_when_a_later_export_says_so(tmp_path):
    with closing(open_database(tmp_path / "store.db")) as db:
        for until in (None, 20, None, 30):
            merged(db, {"entry": "pause", "what": "capture", "since": 10, "until": until})
        assert (paused(db, None, 15), paused(db, None, 25)) == ({"capture"}, set())


def test_what_was_pruned_is_not_taken_for_forgotten(tmp_path):
    pruned, forgotten = (
        {"entry": "record", "id": name, "project": "shop", "kind": "memory", "text": name}
        | {"identities": [{"key": secrets.token_hex(16), "project": "shop"}]}
        for name in ("pruned", "forgotten")
    )
    with closing(open_database(tmp_path / "a.db")) as db, closing(open_database(tmp_path / "b.db")) as backup:
        for each in (db, backup):
            merged(each, pruned, forgotten)
        delete_record(db, "pruned")
        Cascade(db=db, purge=False).run(["forgotten"])
        assert merged(db, pruned) == {"kept": 1} and not is_buried(db, "pruned")
        assert forget_again(db, backup) == ["forgotten"]


def test_a_newer_format_is_refused_and_a_cut_file_is_reported(stack, project, tmp_path):
    records = [
        {"id": secrets.token_hex(6), "project": project, "kind": "memory", "text": f"The {name} is ready"}
        for name in ("otter", "badger")
    ]
    refused = stack.cli("import", written_by_hand(tmp_path / "new.jsonl", *records, version=2), check=False)
    assert refused.returncode and "newer Afterword" in refused.stderr
    assert not stack.found(project, "ready")

    file = written_by_hand(tmp_path / "cut.jsonl", *records)
    file.write_bytes(file.read_bytes()[:-30])
    cut = stack.cli("import", file, check=False)
    assert cut.returncode and "cut short" in cut.stderr and "cut.jsonl:3" in cut.stderr
    assert stack.found(project, "ready") == ["The otter is ready"]


def test_markdown_keeps_an_id_that_looks_like_a_password(stack, project, tmp_path):
    record = {"id": "pwewkvz7kmhh", "project": project, "kind": "memory", "text": "Ask first."}
    stack.cli("import", written_by_hand(tmp_path / "export.jsonl", record))
    assert "`pwewkvz7kmhh`*" in stack.cli("export", "--project", project, "--format", "markdown").stdout


def test_markdown_holds_current_memories_and_episodes(stack, memory, project):
    stack.import_conversation(project, [said("Port the heron importer to the new queue")])
    memory.archive(memory.remember("The old wiki is at wiki.example").id)
    guard = memory.remember("Ask first.\n# Really", triggers=["bash:deploy"], guard=True)
    memory.consolidate()
    page = export_of(stack, "--project", project, "--format", "markdown")
    headings = [line for line in page.splitlines() if line.startswith("#")]
    assert headings == ["# Afterword memory", f"## {project}", "### Notes", "### Episodes"]
    assert f"guard, `bash:deploy`, `{guard.id}`" in page
    assert "Goal: Port the heron" in page and "wiki" not in page


@pytest.mark.full
def test_backup_and_restore_of_a_running_store(own_stack, tmp_path):
    stack = own_stack().up()
    document = stack.home.root / "standards" / "style.md"
    document.parent.mkdir()
    document.write_text("# Style\n\nName every lynx.\n")
    stack.home.settings_file.write_text("request_timeout = 50\n")
    stack.import_conversation("shop", [said("Rename the walrus module")])
    with stack.client("shop") as memory:
        kept, purged = (
            memory.remember("Invoices are numbered by year"),
            memory.remember("The ibex is retired"),
        )
        file = tmp_path / "backup.db"
        assert stack.json("backup", file)["files"] == ["standards/style.md", "config.toml"]
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "exists" in stack.cli("backup", file, check=False).stderr
        memory.forget(purged.id, purge=True)
        memory.forget(session="s1")
        memory.edit(kept.id, "Invoices are numbered by month")
    document.unlink()
    stack.home.settings_file.write_text("request_timeout = 60\n")

    damaged = tmp_path / "damaged.db"
    damaged.write_bytes(file.read_bytes()[:50_000])
    assert "nothing was changed" in stack.cli("restore", damaged, check=False).stderr
    assert "afterword restore" in stack.cli("import", file, check=False).stderr

    before = file.read_bytes()
    done = stack.json("restore", file)
    assert purged.id in done["still_forgotten"]
    assert (done["files_restored"], done["files_kept"]) == (["standards/style.md"], ["config.toml"])
    assert stack.found("shop", "invoices") == [kept.text]
    assert not stack.files_holding("ibex") and not stack.found("shop", "walrus")
    assert stack.import_conversation("shop", [said("Rename the walrus module", days_ago=1)])["forgotten"] == 1
    assert file.read_bytes() == before and sorted(tmp_path.glob("*.db*")) == [file, damaged]

    stack.cli("restore", done["replaced_store"])
    assert stack.found("shop", "invoices") == ["Invoices are numbered by month"]

    stack.down()
    remove_side_files(stack.home.database)
    stack.home.database.write_bytes(b"not a store" * 1000)
    assert "cannot be read" in stack.cli("restore", file).stderr
    assert stack.found("shop", "invoices") == [kept.text]
