"""Several machines on one Redis. They share the `team`, so they are in one file."""

import json
import os
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from rq import Callback, Queue
from rq.serializers import JSONSerializer

from afterword.client import NotFound

from ...support.browsing import tab_on
from ...support.harness import Stack, wait_for, write_conversation
from ...support.own_model import answering
from ...support.repositories import commit, git
from ...support.site import Site
from ..pipeline.test_secrets import Secrets
from .server import Developer, clone

ANN, BOB = "ann@example.test", "bob@example.test"


def test_each_machine_runs_only_its_part(team):
    def running(machine):
        names = ("redis", "intake", "scrub", "dedup", "embed", "index", "consolidate", "query", "relay")
        return {name for name in names if machine.processes(name)}

    assert running(team.store) == {"intake", "dedup", "index", "consolidate", "query"}
    assert running(team.pools) == {"scrub", "embed"}
    assert running(team.ann) == {"relay"}
    assert not team.ann.home.database.exists() and not team.pools.home.database.exists()
    report = team.bob.json("status")
    assert (report["healthy"], report["relay"], report["author"]) == (True, "ok", BOB)
    assert {stage["workers"] for stage in report["stages"].values()} == {1}


def test_the_password_is_in_no_file_no_command_line_and_no_report(team):
    for machine in (team.store, team.pools, team.ann):
        assert machine.files_holding(team.server.password) == []
        assert not any(team.server.password in " ".join(each.cmdline()) for each in machine.processes())
        assert team.server.password not in machine.cli("status").stdout + machine.cli("up").stdout


def test_clones_are_one_project_and_records_name_their_author(ann, bob, project):
    session = ann.session()
    ann.send(session.prompt("Why does the ledger drift?"))
    session.remark("Perhaps the rounding of refunds.")
    ann.send(session.edit("src/ledger.py"))
    reply = session.reply("It rounded twice.")
    session.write()
    ann.send(reply)
    saved = bob.json("remember", "Ledger amounts are whole cents")
    ann.cli("drain")

    seen = bob.json("list", "--kind", "observation")
    assert sorted((hit["type"], hit["author"], hit["project"]) for hit in seen) == [
        (kind, ANN, saved["project"]) for kind in ("file_edit", "prompt", "reply", "reply")
    ]
    assert [hit["files"] for hit in seen if hit["files"]] == [["src/ledger.py"]]
    [hit] = ann.json("search", "money is counted in pennies", "--mode", "vector", "--kind", "memory")
    assert (hit["id"], hit["author"], hit["personal"]) == (saved["id"], BOB, False)


def test_each_relay_reads_its_own_checkouts_and_only_those_of_the_team(team, ann, bob, project):
    token = "ghp_" + os.urandom(18).hex()
    commit(ann.checkout, f"Round to cents with {token}", "ledger.py")
    commit(bob.checkout, "Cap the postage", "postage.py")
    private = Developer(team.bob, clone(team.bob.user / f"{project}-own", f"git@example.test:bob/{project}"))
    commit(private.checkout, f"Plan the party of {project}", "party.md")
    for developer in (ann, private, bob):
        developer.send(developer.session().hook("SessionStart", source="startup"))
        developer.cli("drain")
    seen = {hit["title"][:14]: hit["files"] for hit in ann.json("list", "--kind", "observation")}
    assert seen == {"Round to cents": ["ledger.py"], "Cap the postag": ["postage.py"]}
    assert team.store.files_holding(token) == team.store.files_holding(f"party of {project}") == []


def test_the_same_path_on_two_machines_is_not_the_same_project(team, tmp_path, project):
    ann, bob = (Developer(machine, tmp_path / project) for machine in (team.ann, team.bob))
    clone(ann.checkout, f"git@example.test:ann/{project}.git")
    ann.send_project()
    ann.cli("remember", "The kiln fires at noon")
    subprocess.run(
        ["git", "remote", "set-url", "origin", f"git@example.test:bob/{project}"], cwd=bob.checkout
    )
    assert "The team has no project" in bob.cli("list", check=False).stderr
    bob.send_project()
    assert bob.texts("list") == []


def test_a_project_that_the_team_lacks_stays_on_its_machine_until_the_user_sends_it(team, ann, project):
    secret = f"moonlight{project}"
    private = Developer(team.ann, clone(team.ann.user / secret, f"git@example.test:ann/{secret}.git"))
    (private.checkout / "AGENTS.md").write_text(f"- Always bill {secret} by the hour\n")
    with team.server.overheard() as heard:
        assert "afterword projects send" in private.opening() and private.opening() == ""
        session = private.session()
        private.send(session.prompt(f"Invoice {secret}"))
        private.stack.hook(json.dumps(session.prompt(secret)).encode()[:-9])
        session.folder = ann.checkout  # a session stays where it began
        reply = session.reply(f"Invoiced {secret}")
        session.write()
        private.send(reply)
        told = [private.cli("drain").stderr for _ in range(2)]
        assert private.json("import", session.write())["stored"] == 0
        private.cli("import", private.checkout / "AGENTS.md")
        for command in ("remember", "search"):
            assert "projects send" in private.cli(command, secret, check=False).stderr
        assert secret in private.cli("projects").stdout
    assert secret not in "".join(heard) and team.store.files_holding(secret) == []
    assert secret in told[0] and told[1] == ""

    private.send_project()
    private.send(private.session().prompt("Dear colleagues"))
    wait_for(lambda: team.bob.found(secret, "colleagues"))
    assert str(private.checkout) not in private.cli("projects").stdout
    ann.cli("retry", "--discard")


def test_a_hand_off_knows_the_branch_and_the_commands_of_a_checkout_that_the_store_lacks(ann):
    (ann.checkout / "Makefile").write_text("test:\n\tpytest\n")
    commit(ann.checkout, "Begin")
    git(ann.checkout, "switch", "-c", "export")
    session = ann.session()
    ann.send(session.prompt("Add a CSV export to the ledger report"))
    ann.send(session.edit("export.py"))
    ann.send(session.reply("The rows are written.\n\nStill to do: quote the memo column"))
    ann.cli("drain")
    opening = ann.opening()
    assert 'Still to do: "quote the memo column"' in opening and "Commands: test `make test`." in opening
    assert 'Edited, and no commit seen since: "export.py"' in opening
    assert ann.json("profile")["commands"] == {"test": ["make test"]}

    git(ann.checkout, "switch", "-c", "other")
    opening = ann.opening()
    assert 'on another branch, "export", began with "Add a CSV' in opening and "Still to do" not in opening
    git(ann.checkout, "switch", "export")
    assert "export.py" not in ann.opening()


def test_a_teammates_rule_and_guard_reach_the_agent_under_their_name(ann, bob):
    session = ann.session()
    ann.send(session.prompt("From now on always use pnpm, never npm."))
    ann.send(session.hook("SessionEnd", reason="other"))
    ann.cli("remember", "Deploys go through the pipeline", "--trigger", "bash:deploy", "--guard")
    ann.cli("drain")

    opening = bob.opening()
    assert f"{ANN} said] From now on always use pnpm" in opening and "last session" not in opening
    assert "last session" in ann.opening()
    session = bob.session()
    call = session.hook(
        "PreToolUse", tool_name="Bash", tool_input={"command": "deploy now"}, tool_use_id="t1"
    )
    assert "Deploys go through the pipeline" in bob.send(call)
    assert bob.send(call) == ""
    bob.cli("drain")
    assert bob.json("stats")["channels"]["guard"]["serves"] >= 1


def test_only_its_author_is_told_of_a_rule(ann, bob):
    def notice(developer):
        reply = developer.stack.hook(developer.session().hook("SessionStart", source="startup"))
        return (reply or {}).get("systemMessage", "")

    session = ann.session()
    ann.send(session.prompt("From now on always sort imports."))
    ann.send(session.hook("SessionEnd", reason="other"))
    ann.cli("drain")
    assert "sort imports" not in notice(bob)
    assert "sort imports" in notice(ann)
    assert notice(ann) == ""


def test_what_is_personal_stays_personal(team, ann, bob, project, tmp_path):
    session = ann.session()
    ann.send(session.prompt("I prefer short answers without any emoji."))
    ann.send(session.hook("SessionEnd", reason="other"))
    (own_file := team.ann.user / ".claude" / "CLAUDE.md").parent.mkdir()
    own_file.write_text("- Always sign commits with the yubikey\n")
    ann.cli("import", own_file)
    ann.cli("remember", "Always answer in Danish", "--scope", "general")
    assert "for you alone" in ann.cli("remember", "I like tabs better than spaces").stdout
    bob.cli("remember", "I prefer long answers with many emoji.")
    ann.cli("drain")
    mine = ann.json("list")
    try:
        assert len(mine) == 4 and all(hit["personal"] and hit["author"] == ANN for hit in mine)
        assert {hit["project"] for hit in mine} == {"general", project}
        assert "Danish" in ann.opening() and "short answers" in ann.opening()
        assert "Danish" not in bob.opening() and "short answers" not in bob.opening()
        assert "short answers" in ann.cli("profile").stdout
        assert "short answers" not in bob.cli("profile").stdout
        assert "No record has" in team.store.cli("share", mine[0]["id"], check=False).stderr
        assert bob.texts("list") == ["I prefer long answers with many emoji."]
        found = bob.json("search", "Danish tabs yubikey short answers", "--all-projects", "--limit", "50")
        assert not {hit["id"] for hit in found} & {hit["id"] for hit in mine}
        with team.bob.client(project) as memory:
            for reach in (memory.show, memory.forget, memory.pin, memory.timeline, memory.related):
                with pytest.raises(NotFound):
                    reach(mine[0]["id"])

        (export := tmp_path / "export.jsonl").write_text(team.store.cli("export").stdout)
        elsewhere = Stack(tmp_path, AFTERWORD_AUTHOR=ANN)
        try:
            elsewhere.cli("import", export)
            assert elsewhere.json("list", "--project", project) == mine
        finally:
            elsewhere.down()
    finally:
        ann.cli("forget", "--project", "general")


def test_the_web_ui_names_authors_and_shows_no_one_elses_personal_memory(ann, bob, project, browser):
    session = ann.session()
    ann.send(session.prompt("I prefer short answers without any emoji."))
    ann.send(session.edit("ledger.py"))
    ann.send(session.hook("SessionEnd", reason="other"))
    ann.cli("pin", ann.json("remember", "I like okapi comments in ledger.py")["id"])
    ann.cli("remember", "Amounts in ledger.py are whole cents")
    bob.cli("remember", "I like long names in ledger.py")
    ann.cli("drain")
    later = ann.session()
    assert "okapi" in ann.send(later.hook("SessionStart", source="startup"))
    ann.send(later.prompt("Go on with the ledger"))
    ann.cli("drain")
    hers = [hit["id"] for hit in ann.json("list") if hit["personal"]]
    assert len(hers) == 2
    sessions = [f"sessions?id={name}" for name in (session.id, later.id)]
    others = [
        "",
        "review",
        "audit",
        "diagnostics",
        "graph",
        "graph?focus=ledger.py",
        "search?q=ledger",
    ]
    try:
        with tab_on(site := Site(bob.json("ui")["url"]), browser) as page:
            page.goto(f"/memories?project={project}")
            expect(page.locator("#count")).to_have_text("2 memories")
            expect(page.locator("[data-row]", has_text="whole cents")).to_contain_text(ANN)
            expect(page.locator("[data-row]", has_text="long names")).to_contain_text("personal")
            page.goto(f"/sessions?project={project}")
            page.locator("[data-row]", has_text=ANN).get_by_role("link", name="short answers").click()
            expect(page.locator(".timeline .prompt")).to_contain_text(ANN[:15])
        for path in (*sessions, *others):
            status, text = site.call("GET", f"/{path}{'&' if '?' in path else '?'}project={project}")
            assert status == 200 and [each for each in ("okapi", *hers) if each in text] == [], path
        for path in ("records/", "api/records/", "graph?focus="):
            assert site.call("GET", f"/{path}{hers[0]}")[0] == 404
    finally:
        bob.cli("ui", "--stop")
        ann.cli("forget", "--project", "general")


def test_a_pause_is_ones_own_and_what_it_covers_is_not_sent(team, ann, bob):
    ann.cli("pause")
    with team.server.overheard() as heard:
        session = ann.session()
        session.follow_the_clock()
        ann.send(session.prompt("Off the record"))
        reply = session.reply("Off the record too")
        session.write()
        ann.send(reply)
        bob.send(bob.session().prompt("On the record"))
        for each in (ann, bob):
            each.cli("drain")
    assert "On the record" in "".join(heard) and "Off the record" not in "".join(heard)
    assert bob.texts("list", "--kind", "observation") == ["On the record"]
    assert bob.json("status")["pauses"] == [] != ann.json("status")["pauses"]
    ann.cli("resume")
    ann.send(session.prompt("Back on the record"))
    wait_for(lambda: "Back on the record" in bob.texts("list", "--kind", "observation"))


def test_nothing_reaches_redis_unscrubbed(team, ann, project, tmp_path):
    made = Secrets()
    (tmp_path / "AGENTS.md").write_text(f"- Always use {made.text.splitlines()[1]} for the pangolin\n")
    document = team.store.home.root / "projects" / f"{project}.md"
    with team.server.overheard() as heard:
        session = ann.session()
        ann.send(session.prompt(made.text))
        ann.send(
            session.hook("PreToolUse", tool_name="Bash", tool_input={"command": made.text}, tool_use_id="t")
        )
        ann.send(session.bash(made.text, made.text, error=made.text))
        session.remark(f"Seen only in the transcript: {made.text}")
        reply = session.reply("Done")
        session.write()
        ann.send(reply)
        ann.stack.hook(json.dumps(session.prompt(made.text)).encode()[:-9])
        ann.cli("import", write_conversation(tmp_path / "chat.jsonl", [made.text]))
        ann.cli("import", tmp_path / "AGENTS.md", "--project", project)
        for command in ("search", "why", "judge"):
            ann.cli(command, made.text)
        with team.ann.client(project) as memory:
            saved = memory.remember(made.text, metadata={"note": made.text, "password": made.values[1]})
            memory.edit(saved.id, f"{made.text} again")
            memory.rate([{"id": saved.id, "rating": "misled", "evidence": made.values[0].join(("ghp_", ""))}])
            assert memory.search(where={"password": made.values[1]})[0].id == saved.id
        document.parent.mkdir(exist_ok=True)
        document.write_text(f"# Access\n\n{made.text}\n")
        team.store.drain()
        ann.cli("drain")
    traffic = "\n".join(heard)
    assert "Seen only in the transcript: pangolin" in traffic and "# Access" in traffic
    assert [value for value in made.values if value[:10] in traffic] == []
    assert made.leaks(team.ann) == [] and {file for _, file in made.leaks(team.store)} == {document}
    ann.cli("retry", "--discard")


def test_the_stores_own_patterns_hold_whoever_scrubbed(team, ann):
    team.store.home.settings_file.write_text("scrub_patterns = ['ACME-[0-9]+']")
    try:
        ann.send(ann.session().prompt("The door code is ACME-424242"))
        assert ann.json("remember", "Badge ACME-424242")["text"] == "Badge [REDACTED:custom]"
        ann.cli("drain")
        assert team.store.files_holding("ACME-424242") == []
    finally:
        team.store.home.settings_file.unlink()


def test_a_job_can_run_only_the_pools_own_work(team, tmp_path):
    with team.server.connect() as line:
        queue = Queue("scrub", connection=line, serializer=JSONSerializer)
        job = queue.enqueue_call("os.mkdir", args=(str(tmp_path / "made"),), on_success=Callback("os.abort"))
        pids = [each.pid for each in team.pools.processes("scrub")]
        wait_for(lambda: job.get_status() in ("finished", "failed"))
    assert not (tmp_path / "made").exists()
    team.ann.drain()
    assert [each.pid for each in team.pools.processes("scrub")] == pids


@pytest.mark.full
def test_a_pool_with_another_model_takes_no_work_and_is_named(team, ann, own_stack):
    other = own_stack(AFTERWORD_REDIS_URL=team.server.url, AFTERWORD_DOCUMENT_PROMPT="passage: ")
    identity = ann.json("status")["model"]["identity"]
    other.cli("up", "--only", "embed")
    wait_for(lambda: "give both the same `model`" in ann.cli("status", check=False).stderr)
    assert other.cli("status", "--here", check=False).returncode and team.pools.cli("status", "--here")
    ann.cli("remember", "Invoices are numbered without gaps")
    wait_for(lambda: ann.json("search", "billing sequence", "--mode", "vector"))
    other.down()
    wait_for(lambda: team.ann.status().healthy)
    assert ann.json("status")["model"]["identity"] == identity


def test_reworded_by_a_teammate_it_is_their_word(ann, bob):
    saved = ann.json("remember", "We deploy on Tuesdays")
    assert bob.json("edit", saved["id"], "We deploy on Mondays")["author"] == BOB


def test_a_folder_that_cannot_be_resolved_and_a_large_payload_hold_nothing_up(team, tmp_path, project):
    (tmp_path / project).symlink_to(tmp_path / project)
    session = Developer(team.ann, tmp_path / project).session()
    team.ann.hook(
        session.bash("cat dump.sql", "INSERT INTO orders VALUES (1, 'walnut');\n" * 100_000), project
    )
    wait_for(lambda: team.bob.found(project, "walnut"))
    assert team.ann.status().hook_failures == 0


def test_a_second_store_is_refused(team, own_stack):
    second = own_stack(AFTERWORD_REDIS_URL=team.server.url)
    assert "is kept on" in second.cli("up", "--only", "store", check=False).stderr
    assert second.processes() == [] and not second.home.database.exists()


@pytest.mark.full
def test_a_new_developer_needs_only_the_url_and_setup(team, own_stack, project):
    newcomer = own_stack(AFTERWORD_REDIS_SERVER="no-such-program")
    newcomer.home.create()
    newcomer.home.settings_file.write_text(f"redis_url = '{team.server.url}'")
    (newcomer.user / ".gitconfig").write_text("[user]\nemail = cy@example.test\n")
    assert newcomer.json("remember", "Tides matter", "--project", project)["author"] == "cy@example.test"
    assert newcomer.processes() == []
    assert newcomer.cli("setup", "--agent", "claude-code").stderr == ""
    newcomer.hook(Developer(newcomer, newcomer.user).session().prompt("First words"), project)
    wait_for(lambda: team.ann.found(project, "First words"))
    assert newcomer.json("doctor")["healthy"]
    for command in ("export", "backup"):
        assert "another machine keeps it" in newcomer.cli(command, check=False).stderr


def test_a_process_without_the_url_starts_no_second_store(team):
    refused = team.ann.cli("list", check=False, env={"AFTERWORD_REDIS_URL": ""})
    assert "has no `redis_url`" in refused.stderr and not team.ann.home.database.exists()
    team.ann.cli("up")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda url, password: url.replace(password, "wrong"), "refuses the password"),
        (lambda url, _: url.partition("?")[0], "ssl_ca_certs"),
        (lambda url, _: url.partition("?")[0].replace("rediss", "redis"), "needs rediss://"),
        (lambda url, password: url.replace(password, f"a/{password}"), "percent-encoded"),
        (lambda url, _: url.replace("rediss", "https"), "it must be like"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(team, own_stack, change, message):
    machine = own_stack(AFTERWORD_REDIS_URL=change(team.server.url, team.server.password))
    refused = machine.cli("up", check=False)
    assert refused.returncode and message in refused.stderr and team.server.password not in refused.stderr
    assert machine.processes() == []


def test_a_clock_that_is_wrong_costs_no_answer(team, project):
    code = (
        "import time; now = time.time; time.time = lambda: now() - 3600\n"
        "from afterword.client import Client\n"
        f"memory = Client({project!r}); memory.remember('Clocks drift'); memory.drain(60)\n"
        "print(memory.search('clocks')[0].text)"
    )
    done = subprocess.run([sys.executable, "-c", code], env=team.ann.env, capture_output=True, text=True)
    assert done.stdout == "Clocks drift\n", done.stderr


@pytest.mark.full
def test_nothing_is_lost_when_the_relay_is_killed_or_redis_freezes_and_dies(team, ann):
    session, said = ann.session(), [f"Step {number} of the migration" for number in range(4)]
    ann.send(session.prompt(said[0]))
    ann.stack.processes("relay")[0].kill()
    ann.send(session.prompt(said[1]))
    wait_for(lambda: team.ann.status().relay == "ok")
    os.kill(team.server.process.pid, signal.SIGSTOP)
    ann.send(session.prompt(said[2]))
    team.server.kill()
    ann.send(session.prompt(said[3]))
    assert "cannot be reached" in ann.cli("status", check=False).stderr
    assert "cannot be reached" in ann.cli("remember", "Refused, and not spooled", check=False).stderr
    team.server.start()
    wait_for(lambda: team.ann.status().healthy)
    ann.cli("drain")
    assert ann.texts("list", "--kind", "observation")[::-1] == said and ann.texts("list") == []


def test_a_members_model_is_sent_only_that_members_turns_and_no_rule_that_is_anothers(ann, bob, endpoint):
    bob.cli("remember", "I prefer to deploy on Fridays with BOBS script")
    for developer, day in ((ann, "Fridays"), (bob, "Sundays")):
        session = developer.session()
        developer.send(session.prompt(f"From now on, never deploy on {day}."))
        developer.cli("drain")
    endpoint.chat = answering({"Fridays": "Never deploy on Fridays"})
    project = ann.json("list", "--kind", "observation")[0]["project"]
    done = ann.json("refine", "--project", project, "--yes", env={"AFTERWORD_JUDGE_URL": endpoint.url})[
        "done"
    ]
    [sent] = (json.loads(each["messages"][-1]["content"]) for each in endpoint.requests)
    assert [turn["person"] for turn in sent["turns"]] == ["From now on, never deploy on Fridays."]
    assert "BOBS" not in json.dumps(sent) and done["memories"] == 1
    assert "Never deploy on Fridays" in bob.texts("list")


def test_a_fix_about_one_persons_machine_does_not_follow_another(team, ann, bob, project):
    absent = {"error": "Exit code 127\nbash: fdfind: command not found"}
    session = ann.session()
    for step in (session.bash("fdfind lock", **absent), session.bash("sudo apt-get install fd-find")):
        ann.send(step)
    ann.send(session.bash("fdfind lock", "Cargo.lock"))
    ann.send(session.hook("SessionEnd", reason="other"))
    ann.cli("drain")

    other = f"https://example.test/acme/{project}-site"
    anns, bobs = (
        Developer(each, clone(each.user / f"{project}-site", other)) for each in (team.ann, team.bob)
    )
    anns.send_project()
    assert "apt-get install fd-find" in anns.send(anns.session().bash("fdfind css", **absent))
    assert bobs.send(bobs.session().bash("fdfind css", **absent)) == ""
