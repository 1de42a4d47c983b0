"""The sentences of a turn that are the person's own words. Only these can become their memories."""

import re

from ...text.sentences import sentences_in
from ...text.turns import parts_of
from .pastes import before_document, without_pastes
from .prose import READ_CHARS, paragraphs_in
from .reported import without_reported_speech

# A command's arguments are for that command, and a role is cast by a template.
_TEMPLATE = re.compile(r"/[a-z][\w:-]*(?:\s|$)|You are an? [^\n]*\n")


def typed_paragraphs(turn: str) -> list[list[str]]:
    """Returns the sentences of each paragraph or list item that the person worded."""
    text = parts_of(turn).typed[:READ_CHARS].strip()
    if _TEMPLATE.match(text):
        return []
    if "\n" not in text:
        text = text.removeprefix("#").strip()  # some agents' shortcut for "remember this"
    return [
        [own for sentence in sentences_in(paragraph) for own in without_reported_speech(sentence)]
        for paragraph in without_pastes(paragraphs_in(before_document(text)))
    ]
