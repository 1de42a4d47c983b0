"""The offer of the multilingual model, and the command that switches."""

import tomllib

import pytest

from afterword.config.settings import ENGLISH_MODEL, MULTILINGUAL_MODEL

from ...support.harness import MODEL_SECONDS

OFFER = "`afterword model multilingual`"
NOTE = "Database backups run every night at three"
OTHERS = ("The logo must be blue on white", "Invoices are sent on the first of the month")
QUESTION = "когда делается резервная копия базы данных?"


def prompts(english, russian):
    return [
        *(f"Why is step {number} of the build slow?" for number in range(english)),
        *(f"Почему шаг {number} сборки такой медленный?" for number in range(russian)),
    ]


@pytest.mark.parametrize(
    ("english", "russian", "share"), [(10, 10, "50%"), (20, 5, "20%"), (30, 5, None), (0, 4, None)]
)
def test_it_is_offered_when_much_of_the_history_is_not_english(own_home, english, russian, share):
    stack = own_home()
    replies = [{"role": "assistant", "text": f"Это ответ номер {number}"} for number in range(20)]
    stack.import_conversation("shop", [*prompts(english, russian), *replies])
    shown = stack.cli("model").stdout
    assert ENGLISH_MODEL in shown and (OFFER in shown) == bool(share)
    assert not share or f"{share} are not in English" in shown
    assert OFFER not in stack.cli("model", env={"AFTERWORD_MODEL": MULTILINGUAL_MODEL}).stdout


@pytest.mark.full
def test_setup_and_doctor_offer_it_and_change_nothing(own_stack):
    (stack := own_stack()).import_conversation("shop", prompts(2, 8))
    assert OFFER in stack.cli("setup", "--agent", "claude-code").stdout
    findings = stack.json("doctor", check=False)["findings"]
    [offer] = [each for each in findings if each["check"] == "language"]
    assert offer["state"] == "ok" and "80%" in offer["detail"] and OFFER in offer["remedy"]
    assert not stack.home.settings_file.exists()


@pytest.mark.parametrize(
    ("name", "variables", "fault"),
    [
        ("multilingual", {"AFTERWORD_MODEL": ENGLISH_MODEL}, "Unset it"),
        ("multilingual", {"AFTERWORD_EMBEDDING_URL": "http://localhost:1/v1"}, "`embedding_url` is set"),
        ("multilingual", {"AFTERWORD_QUERY_PROMPT": "query: "}, "`query_prompt` is set"),
        (" ", {}, "Name the model"),
        pytest.param("nobody/nothing", {"HF_HUB_OFFLINE": 1}, "nothing was changed", marks=pytest.mark.full),
    ],
)
def test_a_switch_that_cannot_work_changes_nothing(own_stack, name, variables, fault):
    stack = own_stack(**variables)
    result = stack.cli("model", name, check=False)
    assert result.returncode == 1 and fault in result.stderr
    assert not stack.home.settings_file.exists() and not stack.status().running


@pytest.mark.parametrize("line", ["", 'Model = "other" # mine\n'], ids=["unset", "set"])
def test_a_switch_keeps_the_users_file_and_leaves_a_stopped_stack_stopped(own_stack, line):
    (stack := own_stack()).down()
    (dotfile := stack.user / "afterword.toml").write_text(f"# My settings\n{line}notices = false\n")
    stack.home.settings_file.symlink_to(dotfile)
    told = stack.cli("model", "English").stdout
    assert ("`afterword model other` switches back" if line else "is already") in told
    assert set(tomllib.loads(dotfile.read_text()).values()) == {ENGLISH_MODEL, False}
    assert dotfile.read_text().startswith("# My settings\n") and ("# mine" in dotfile.read_text()) == bool(
        line
    )
    assert stack.home.settings_file.is_symlink() and not stack.status().running


@pytest.mark.full
def test_a_russian_question_finds_its_english_note_after_one_command_and_another_goes_back(own_stack):
    with (stack := own_stack().up()).client("shop") as memory:
        for text in (NOTE, *OTHERS):
            memory.remember(text)
        for name, model in (("multilingual", MULTILINGUAL_MODEL), ("english", ENGLISH_MODEL)):
            assert f"The model is now {model}." in stack.cli("model", name).stdout
            assert memory.search("backups")[0].text == NOTE
            memory.drain(MODEL_SECONDS)
            status = stack.status()
            assert (status.model.name, status.indexes["vector"]) == (model, 3)
            assert stack.rows("SELECT DISTINCT model FROM embeddings") == [(status.model.identity,)]
            found = [hit.text for hit in memory.search(QUESTION, min_relevance=0.1)]
            assert found == ([NOTE] if model == MULTILINGUAL_MODEL else [])
