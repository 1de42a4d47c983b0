import pytest
from typer.testing import CliRunner

from afterword.client.cli import app


@pytest.mark.parametrize("word", ["-h", "-?", "--gaurd", "--scop=general"])
@pytest.mark.parametrize("command", [["remember"], ["edit", "0123456789ab"]], ids=["remember", "edit"])
def test_a_mistyped_option_is_not_saved_as_text(command, word):
    result = CliRunner().invoke(app, [*command, word])
    assert result.exit_code == 2 and f"{word} is no option" in result.output


def test_a_text_may_begin_with_a_dash(stack, project):
    text = "-x stops the tests at the first failure"
    assert stack.json("remember", text, "--project", project)["text"] == text
