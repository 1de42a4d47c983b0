import asyncio
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from afterword.client import AsyncClient

from ...support.mcp_server import serving
from ...support.repositories import commit, git


def days_ago(count):
    return date.today() - timedelta(days=count)  # noqa: DTZ011


def noon(count):
    return datetime.fromisoformat(f"{days_ago(count)}T12:00").timestamp()


def worked(checkout, at, goal, file, report="That is done, and the tests pass."):
    session = checkout.session(time.time() - at)
    session.prompt(goal)
    session.edit(file)
    session.reply(report)
    return session


def goals(day):
    return [task["goal"] for task in day["tasks"]]


@pytest.fixture
def time_zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


def test_a_recap_tells_by_day_what_was_done_decided_and_left_open(checkout):
    older = worked(checkout, noon(2), "Paginate the invoice listing", "invoices.py")
    older.prompt("From now on, always round prices half up in this repo.")
    older.bash("git commit -am 'Paginate invoices'", "[main 1a2b3c4] Paginate invoices\n 1 file changed")
    older.reply("Noted.")
    made = commit(checkout.folder, "Paginate invoices", "invoices.py", at=noon(2) + 6)
    newer = checkout.session(time.time() - noon(1))
    newer.prompt("Export the ledger as spreadsheets")
    newer.edit("ledger.py")
    newer.bash("pytest tests/test_ledger.py", error="Exit code 1\nFAILED tests/test_ledger.py::test_totals")
    newer.reply("The export writes rows now.\n\nStill to do:\n- add the totals row\n- document the format")
    checkout.take_in(older, newer)

    yesterday, before = checkout.json("recap")["days"]
    assert (yesterday["date"], before["date"]) == (str(days_ago(1)), str(days_ago(2)))
    assert goals(yesterday) == ["Export the ledger as spreadsheets"]
    [left] = yesterday["left_open"]
    assert left["todos"] == ["add the totals row", "document the format"]
    assert (left["failing"], left["uncommitted"]) == (["pytest tests/test_ledger.py"], ["ledger.py"])
    assert [each["commit"]["hash"] for each in before["commits"]] == [made] and not before["left_open"]
    assert any("round prices half up" in each["text"] for each in before["decisions"])

    text = checkout.text("recap")
    in_order = [f"{days_ago(1):%A}", "Export the ledger", "Left open:", "totals row", made[:8], "Decided:"]
    assert [text.index(each) for each in in_order] == sorted(text.index(each) for each in in_order)


def test_the_period_is_given_as_people_write_it_and_its_last_day_is_included(checkout):
    for count in (9, 3, 1):
        commit(checkout.folder, f"Ship part {count}", "app.py", at=noon(count))
    checkout.take_in()

    def told(*options):
        return [day["commits"][0]["title"][-1] for day in checkout.json("recap", *options)["days"]]

    assert told() == told("--since", "5d") == ["1", "3"]
    assert told("--since", "Yesterday") == ["1"]
    assert told("--since", f"{days_ago(9):%d %B %Y}", "--until", days_ago(3)) == ["3", "9"]
    assert told("--until", "2 days ago") == ["3", "9"]
    assert told("--since", "1970-01-01") == ["1", "3", "9"]
    assert "Nothing is known" in checkout.text("recap", "--since", "today")
    assert "before `until`" in checkout.cli("recap", "--since", "today", "--until", "3d", check=False).stderr
    assert "write it" in checkout.cli("recap", "--since", "soon", check=False).stderr


def test_after_a_holiday_the_default_reaches_back_past_an_aside_to_the_last_real_work(checkout):
    commit(checkout.folder, "Start the shop", "app.py", at=noon(90))
    aside, greeting = checkout.session(time.time() - noon(1)), checkout.session(time.time() - noon(2))
    aside.prompt("Which port does postgres listen on?")
    aside.reply("On 5432.")
    greeting.prompt("hi")
    checkout.take_in(worked(checkout, noon(40), "Paginate the invoice listing", "app.py"), aside, greeting)
    days = checkout.json("recap")["days"]
    assert [[task["is_aside"] for task in day["tasks"]] for day in days] == [[True], [False]]


def test_days_are_local_also_across_a_change_of_the_clocks(checkout, memory, time_zone):
    for hour in ("2025-03-29T22:30", "2025-03-29T23:30", "2025-03-30T21:30", "2025-03-30T22:30"):
        commit(checkout.folder, f"At {hour}", "app.py", at=datetime.fromisoformat(f"{hour}Z").timestamp())
    checkout.take_in()
    time_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    days = memory.recap("2025-03-28", "2025-04-01").days
    assert [(day.date.day, len(day.commits)) for day in days] == [(31, 1), (30, 2), (29, 1)]
    assert days[0].commits[0].time == datetime(2025, 3, 30, 22, 30, tzinfo=UTC)


def test_a_session_of_two_days_is_told_on_each_and_is_open_only_on_the_last(checkout):
    commit(checkout.folder, "Start the shop", "app.py", at=noon(90))
    session = worked(checkout, noon(2), "Paginate the invoice listing", "invoices.py")
    session.follow_the_clock(time.time() - noon(1))
    session.prompt("Translate the checkout page into Dutch")
    session.edit("strings.json")
    session.reply("The page is translated.")
    checkout.take_in(session)
    days = checkout.json("recap")["days"]
    assert list(map(goals, days)) == [
        ["Translate the checkout page into Dutch"],
        ["Paginate the invoice listing"],
    ]
    assert [len(day["left_open"]) for day in days] == [1, 0]


def test_a_long_recap_is_bounded_and_says_what_it_left_out(checkout):
    for count in range(33, 0, -1):
        for part in range(45 if count == 1 else 1):
            message = f"Rework the part {part} of the day {count}\n\n{'It was too slow to use. ' * 20}"
            when = f"@{noon(count) + part:.0f} +0000"
            git(checkout.folder, "commit", "--allow-empty", "-m", message, "--date", when)
    checkout.take_in()
    found = checkout.json("recap", "--since", "40d")
    assert (len(found["days"]), found["is_cut"], found["days"][0]["left_out"]) == (31, True, {"commits": 5})
    text = checkout.text("recap", "--since", "40d")
    assert len(text) < 12_500 and "Not listed: " in text and f"until {days_ago(32)}" in text


def test_what_is_forgotten_or_of_another_project_is_in_no_recap(checkout, stack, project, memory):
    commit(checkout.folder, "Start the shop", "app.py", at=noon(90))
    kept = worked(checkout, noon(1), "Paginate the invoice listing", "invoices.py")
    gone = worked(checkout, noon(1), "Dismiss the night porter", "staff.py")
    checkout.take_in(kept, gone)
    memory.forget(session=gone.id)
    began = datetime.now().astimezone()  # other tests share the store
    stack.cli("remember", "The heron cluster is retired", "--project", f"{project}x")
    text = checkout.text("recap")
    assert "Paginate" in text and "porter" not in text and "heron" not in text
    everywhere = checkout.text("recap", "--all-projects", "--since", began.isoformat())
    assert f"in {project}x]" in everywhere


def test_a_search_without_a_topic_gets_the_recap_but_keeps_its_shape_for_programs(checkout, memory, project):
    commit(checkout.folder, "Start the shop", "app.py", at=noon(3))
    checkout.take_in(worked(checkout, noon(1), "Paginate the invoice listing", "invoices.py"))
    answer = checkout.text("search", "What did we do yesterday?")
    assert answer.startswith(f"Recap of {project} on {days_ago(1)}.") and "Start the shop" not in answer
    assert "Recap" not in checkout.text("search", "what did we do about invoices yesterday")
    assert isinstance(checkout.json("search", "what did we do yesterday"), list)
    assert asyncio.run(AsyncClient(project).recap("yesterday")) == memory.recap("yesterday")


def test_what_a_later_commit_settled_is_open_only_in_a_recap_that_ends_before_it(checkout):
    report = "The export writes rows now.\n\nStill to do:\n- add the totals row"
    session = worked(checkout, noon(2), "Export the ledger as spreadsheets", "ledger.py", report)
    commit(checkout.folder, "Add the totals row to the export", "ledger.py", at=noon(1))
    checkout.take_in(session)
    assert "Left open" not in checkout.text("recap")
    assert "to do: “add the totals row”" in checkout.text("recap", "--until", days_ago(2))


def test_the_goal_of_an_agent_without_hooks_is_a_task(stack, project, memory, tmp_path):
    with serving(stack, tmp_path, AFTERWORD_PROJECT=project) as server:
        server.call("episode", action="start", goal="Rename the staging database")
        server.call("episode", action="close", outcome="success", summary="It is called egret now")
    [[task]] = [day.tasks for day in memory.recap().days]
    assert (task.goal, task.result) == ("Rename the staging database", "It is called egret now")


def test_a_prompt_that_nothing_came_of_is_left_open_and_not_done(checkout):
    session = worked(checkout, noon(1), "Paginate the invoice listing", "invoices.py")
    session.prompt("Export the ledger as spreadsheets for the auditors")
    alone = checkout.session(time.time() - noon(1) - 600)
    alone.prompt("Give the settings page a dark colour scheme")
    checkout.take_in(session, alone)
    [day] = checkout.json("recap")["days"]
    assert goals(day) == ["Paginate the invoice listing"]
    assert {each["unanswered"] for each in day["left_open"]} == {
        "Export the ledger as spreadsheets for the auditors",
        "Give the settings page a dark colour scheme",
    }


def test_a_sessions_tasks_are_its_subjects_before_and_after_it_is_divided(checkout, stack):
    asked = ["Give the settings page a dark colour scheme", "Add a CSV export to the ledger report"]
    session = worked(checkout, noon(1), asked[1], "export.py")
    session.prompt(asked[0])
    session.edit("theme.css")
    session.reply("The page is dark now.")
    session.prompt("yes, thanks")
    session.reply("You are welcome.")
    stack.cli("import", session.write())
    assert goals(checkout.json("recap")["days"][0]) == asked
    checkout.cli("consolidate")
    assert stack.rows(
        "SELECT 1 FROM stretches JOIN records ON id = opener WHERE text = ? AND time < ?", asked[1], noon(0)
    )
    assert goals(checkout.json("recap")["days"][0]) == asked
