"""The pages in real Chromium, on the real stack."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from ...shared.serving.test_channels import JWT, MISSING, fix_an_error
from ...support.agent import Agent
from ...support.browsing import button

MARKUP = '<img src=x onerror="window.pwned=1"><script>window.pwned=1</script></textarea>"><b id=bold>x.py'


def test_search_follows_typing_marks_matches_and_says_why(page, memory, project):
    saved = memory.remember(JWT)
    assert "token" not in page.url
    page.goto(f"/?project={project}")
    page.keyboard.press("/")
    page.get_by_role("searchbox").press_sequentially("jsonwebtoken")
    expect(page).to_have_url(re.compile("q=jsonwebtoken"))
    expect(page.locator("mark")).to_have_text(["jsonwebtoken"])
    page.get_by_text("Why it ranked").click()
    expect(page.get_by_role("cell", name="Matching words")).to_be_visible()
    page.get_by_label("Kind").select_option("command")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.goto(f"/search?project={project}&q=jose")
    page.get_by_role("searchbox").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(saved.id))


def test_the_keyboard_keeps_its_place_among_a_memorys_actions(page, memory):
    page.goto(f"/records/{memory.remember(JWT).id}")
    page.get_by_text("Edit", exact=True).press("Enter")
    expect(page.get_by_label("Text")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Text")).to_be_hidden()
    expect(page.get_by_text("Edit", exact=True)).to_be_focused()
    button(page, "Pin").press("Enter")
    expect(button(page, "Unpin")).to_be_focused()


def test_the_switcher_waits_for_enter_and_keeps_the_search(page, memory, project):
    memory.remember(JWT)
    page.goto(f"/search?project={project}&q=jose")
    switcher = page.get_by_label("Project", exact=True)
    switcher.press("End")
    switcher.press("Home")
    switcher.press("End")
    expect(switcher).to_be_focused()
    assert project in page.url
    switcher.press("Enter")
    expect(page).to_have_url(re.compile("project=general&q=jose"))


def test_a_timeline_that_is_scrolled_to_its_end_follows_new_events(page, stack, project, tmp_path):
    (agent := Agent(stack, project, tmp_path)).prompt("Run the export")
    stack.settle()
    page.set_viewport_size({"width": 390, "height": 260})
    page.goto(f"/sessions?project={project}&id={agent.id}")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    for step in range(5):
        agent.bash(f"make step{step}")
    expect(page.locator("summary", has_text="step4")).to_be_in_viewport()


def test_no_page_is_wider_than_a_phone(page, memory, project):
    saved = memory.remember(f"Deploy {'x' * 200}.py", triggers=[f"path:{'y' * 90}"], session="s" * 90)
    page.set_viewport_size({"width": 390, "height": 800})
    for path in (
        "/?",
        "/memories?",
        "/search?q=deploy&",
        f"/records/{saved.id}?",
        f"/graph?focus={saved.id}&",
    ):
        page.goto(f"{path}project={project}")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path


def test_a_timeline_shows_live_events_what_was_injected_and_a_failures_fix(page, stack, project, tmp_path):
    fix_an_error(first := Agent(stack, project, tmp_path))
    page.goto(f"/sessions?project={project}&id={first.id}")
    page.locator(".failed .linked").click()
    expect(page.locator("#text")).to_contain_text("pip install pyyaml")
    expect(page.get_by_role("img", name="Retention")).to_be_visible()

    (agent := Agent(stack, project, tmp_path)).prompt("Run the export")
    stack.settle()
    page.goto(f"/sessions?project={project}&id={agent.id}")
    page.locator(".prompt summary").click()
    agent.bash("python export.py", error=MISSING)
    expect(page.locator(".failed")).to_contain_text("python export.py")
    expect(page.locator(".injected")).to_contain_text("No module named")
    expect(page.locator(".prompt details")).to_have_attribute("open", "")


def test_a_failure_counts_as_fixed_also_when_its_fix_was_known(page, stack, project, tmp_path):
    for _ in range(2):
        fix_an_error(Agent(stack, project, tmp_path))
    page.goto(f"/sessions?project={project}")
    expect(page.get_by_text("1 fixed")).to_have_count(2)
    page.goto(f"/graph?project={project}&focus={quote(MISSING)}")
    drawn = page.locator("[data-row]").all_inner_texts()
    assert len(drawn) == len(set(drawn)) > 2


def test_a_page_past_the_end_leads_to_the_first(page, memory, project):
    memory.remember(JWT)
    for path, number in (("/memories?", 3), ("/audit?", 3), ("/search?q=jose&", 3)):
        page.goto(f"{path}project={project}&page={number}")
        assert page.url.endswith(f"{path}project={project}") and page.locator("[data-row]").count()


def test_markup_stays_text_on_every_page(page, stack, project, tmp_path):
    name = f"{project}<i id=bold>"
    with stack.client(name) as memory:
        saved = memory.remember(
            MARKUP, metadata={MARKUP: MARKUP}, triggers=[f"bash:{MARKUP}"], session=MARKUP
        )
        memory.rate([{"id": saved.id, "rating": "cited", "evidence": MARKUP}])
        memory.observe(MARKUP, session=MARKUP)
    asked = quote(MARKUP)
    showing = [
        "/?",
        "/memories?",
        f"/records/{saved.id}?",
        f"/search?q={asked}&",
        "/audit?",
        "/graph?focus=x.py&",
    ]
    showing.append(f"/sessions?id={asked}&")
    for path in (
        *showing,
        "/sessions?",
        "/review?",
        "/knowledge?",
        "/diagnostics?",
        f"/redactions?kind={asked}&",
    ):
        page.goto(f"{path}project={quote(name)}")
        assert page.locator("main").count() == 1 and page.locator("#problem").count() == 0
        assert (
            page.evaluate("window.pwned") is None
            and page.locator("#bold, main img, main script").count() == 0
        )
        assert path not in showing or "<img src=x" in page.locator("main").text_content()
    page.goto(f"/records/{saved.id}")
    button(page, "Pin").click()
    expect(page.get_by_role("status")).to_contain_text("<img src=x")
    button(page, "Forget").click()
    expect(page.get_by_role("dialog")).to_contain_text("<img src=x")
    assert page.evaluate("window.pwned") is None and page.locator("#bold, [src=x]").count() == 0


def test_projects_pages_and_the_theme_are_switched(page, stack, memory, project):
    for n in range(31):
        memory.remember(f"Fact {n}", metadata={"n": n})
    page.goto("/memories?project=general")
    page.get_by_label("Project", exact=True).select_option(project)
    page.get_by_role("link", name="Older").click()
    expect(page.locator("[data-row] .lead")).to_have_text(["Fact 0"])
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    button(page, "Theme").click()
    page.keyboard.type("ga")
    expect(page).to_have_url(re.compile(f"/audit.*{project}"))
    page.wait_for_load_state()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
