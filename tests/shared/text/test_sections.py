import pytest

from afterword.shared.text.sections import SECTION_CHARS, sections_of, without_front_matter

DOCUMENT = """Read this first.

# Python

## Testing

Use pytest.

```sh
# not a heading
```

> # nor this

Logging
-------

Use structlog.

# Empty
# Go ##
Use gofmt.
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_sections_follow_the_real_headings(line_end):
    sections = sections_of(without_front_matter(DOCUMENT.replace("\n", line_end))[0])
    assert [each.headings for each in sections] == [
        (),
        ("Python", "Testing"),
        ("Python", "Logging"),
        ("Empty",),
        ("Go",),
    ]
    assert sections[1].text == "## Testing\n\nUse pytest.\n\n```sh\n# not a heading\n```\n\n> # nor this"


@pytest.mark.parametrize(
    ("document", "front_matter"),
    [
        ("---\ntitle: Style\n---\nText", "title: Style\n"),
        ("---\n# a comment\ntags:\n  - a\n...\nText", "# a comment\ntags:\n  - a\n"),
        ("+++\ntitle = 'Style'\n+++\nText", "title = 'Style'\n"),
        ("---\nJust prose between rules\n\n---\nText", ""),
        ("---\ntitle: never closed\nText", ""),
    ],
)
def test_front_matter_is_told_from_prose(document, front_matter):
    assert without_front_matter(document) == ("Text" if front_matter else document, front_matter)


def test_a_long_section_is_divided_between_items_and_loses_nothing():
    document = "# Rules\n\n" + "\n".join(f"- Rule {n} holds\n  on two lines" for n in range(400))
    sections = sections_of(document)
    assert len(sections) > 1 and all(len(each.text) <= SECTION_CHARS for each in sections)
    assert all(each.text.endswith("two lines") and each.headings == ("Rules",) for each in sections)
    assert "\n".join(each.text for each in sections) == document


@pytest.mark.parametrize("document", ["", " \n\n"])
def test_an_empty_file_has_no_sections(document):
    assert sections_of(document) == []
