"""The sentences of an agent's final reply that state a cause or a decision, and name their subject."""

import re

from ...text.sentences import sentences_in
from .prose import LONGEST_SENTENCE, READ_CHARS, prose_paragraphs
from .standalone import leans_on_context, subject_words

_LEAST_SUBJECT_WORDS = 8

_STATED = re.compile(
    r"""\broot\ cause(?::|\ (?:is|was)\b)|\b(?:is|was|were|are)\ caused\ by\b|^(?:cause|decision):
      |^the\ (?:\w+\ )?(?:bug|issue|problem|cause)\ (?:is|was)\ that\b
      |\b(?:fail(?:s|ed)?|crashe[sd]|hangs|hung|br(?:eaks|oke))\ because\b
      |^(?:i|we)\ (?:chose|decided|went\ with|opted)\b.*\b(?:because|since|so\ that)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMED = re.compile(r"`[^`]{2,80}`|\b[a-z]+[A-Z_]\w|(?<=[a-z] )[A-Z]\w")
_UNSURE_OR_PASSING = re.compile(
    r"""\b(?:likely|probably|possibly|might|may|could|seems?|appears?|suspect|maybe|if|my|your|you|earlier
      |previous|typo|lint\w*|unused|formatting|merge|rebase|lines?\ \d+)\b|\w:\d""",
    re.IGNORECASE | re.VERBOSE,
)
# A slip in the project's own code is gone once it is fixed. How a tool or a platform behaves stays true.
_SLIP = re.compile(
    r"""\b(?:missing|lack(?:s|ed)|forg[eo]t\w*|omitted|wrong\w*|incorrect\w*|mistaken\w*|accidental\w*
      |hard-?coded|off.by.one|misspel\w+|(?:was|were)(?:n['’]t|\ not|\ never|\ being|\ still|\ \w+ing)
      |did(?:n['’]t|\ not)|(?:the|our)\ (?:old\ |new\ )?code)\b|^(?:bug|before):""",
    re.IGNORECASE | re.VERBOSE,
)
_DEPENDENCY_VERSION = re.compile(r"\bv\d+\.\d|\b\d+\.\d+\.\d+\b(?!\.\d)")
# A heading's label belongs to the sentence under it.
_CAUSE_HEADING = re.compile(r"^(?:#{1,6} )?(?:the )?(root cause|decision):? *\n\n?(?=[A-Z`])", re.I | re.M)


def findings_in(text: str) -> list[str]:
    plain = _CAUSE_HEADING.sub(r"\1: ", text[:READ_CHARS].replace("**", ""))
    sentences = (each for paragraph in prose_paragraphs(plain) for each in sentences_in(paragraph))
    return list(filter(_is_finding, sentences))


def _is_finding(sentence: str) -> bool:
    return bool(
        len(sentence) <= LONGEST_SENTENCE
        and not sentence.endswith((":", "?"))
        and _STATED.search(sentence)
        and _NAMED.search(sentence)
        and len(subject_words(sentence)) >= _LEAST_SUBJECT_WORDS
        and not (_UNSURE_OR_PASSING.search(sentence) or leans_on_context(sentence))
        and (not _SLIP.search(sentence) or _DEPENDENCY_VERSION.search(sentence))
    )
