import pytest

from afterword.shared.text.languages import is_english


@pytest.mark.parametrize(
    "text",
    [
        "почему падает тест parse_headers в src/http.py?",
        "把 README 里的安装步骤更新一下",
        "このテストを直してください",
        "테스트가 왜 실패하나요",
        "warum ist der Build nicht gelaufen",
        "arregla el login para que no falle",
        "pourquoi le test ne passe pas",
        "czy ten test jest potrzebny",
        "посмотри на ошибку\n```\nthe file is not in the folder that it was in\n```",
    ],
)
def test_another_language_is_told_among_code_and_english_names(text):
    assert is_english(text) is False


@pytest.mark.parametrize(
    "text",
    [
        "why does the login test fail?",
        "ask José and Zoë if the café page is done",
        "the label should say Отмена in the Russian build",
        "add de and en to the list of locales that we have",
    ],
)
def test_english_stays_english_with_a_foreign_word_in_it(text):
    assert is_english(text) is True


@pytest.mark.parametrize(
    "text", ["", "ok", "fix lint errors", "git rebase -i HEAD~3", "docs/de/la/index.md", "👍"]
)
def test_too_few_words_show_no_language(text):
    assert is_english(text) is None
