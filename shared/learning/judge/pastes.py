"""Finding pasted prose that nothing marks, by how it is laid out, introduced or answered."""

import re
from collections.abc import Iterator

from ...text.sentences import sentences_in
from .prose import Paragraph

_INTRODUCTION_CHARS = 200
_REPORT_CHARS = 250

_HEADING = re.compile(r"#{1,6} \S")
# A line of a form or a chat's log, which nobody types to an agent.
_FORM_LINE = re.compile(
    r"""\W{0,4}(?:(?:steps\ )?to\ reproduce|(?:expected|actual)\ behaviou?r|describe\ the\ bug)\W{0,4}$
      |(?:from|subject):\ |.{1,40}\ (?:commented|opened\ this\ issue)\ (?:on\ \w{3}\ \d|\d+\ \w+\ ago)
      |(?-i:[A-Z][\w.]+(?:\ [A-Z][\w.]+){0,2})\ +\[?\d\d?:\d\d(?:\ ?[ap]m)?\]?$
      |\[\d\d?:\d\d(?:\ ?[ap]m)?\]\ [\w.\ ]{1,30}:\ """,
    re.IGNORECASE | re.VERBOSE,
)
_PASTED_KIND = r"""(?:feedback|comments?|review|plan|spec|output|logs?|errors?|message|e-?mail|ticket
    |issue|text|contents?|template|prompt|post|article|excerpt|passage|tweet|advice)"""
# The others are as often what is to be worked on, unless they are pointed at.
_WRITING = rf"""(?:{_PASTED_KIND}|page|thread|chat|reply|response|answer|report|snippet|paragraph|docs?
    |document|guide\w*|readme|\w+\.mdc?|transcript|draft)"""
_TEXT_TASK = r"(?:translate|summari[sz]e|rewrite|rephrase|proofread|paraphrase|fact-?check|critique|tl;?dr)"
# What follows the colon was written by someone else.
_HANDOVER = re.compile(
    rf"""\b(?:{_PASTED_KIND}|{_TEXT_TASK}|this\ {_WRITING}|reviewer|following|below|says?|said|wrote
      |writes|reads|sent|posted|suggest(?:s|ed|ions?)|fix|thoughts|ideas|got|getting|address|eval\w*)\b
      [^.:\n]{{0,40}}:(?:\s+(?![\s@~/]|https?:|\S+/\S+(?:\s|$))|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# With no colon, a short paragraph must point at a text, or ask for work on one that it does not name.
_POINTER = re.compile(
    rf"""\b(?:this|these|the\ following|here(?:['’]?s|\ is|\ are))\ (?:the\ |an?\ )?
        (?:(?!(?:an?|the|is|has|was|will|to|in|for|and|what)\ )[\w'’-]+\ ){{0,3}}{_WRITING}\b
      |\b{_WRITING}\ below\b
      |\b(?:found|saw|read|got|received|copied|pasted|sent(?:\ me)?|wrote|posted|said|says)\ (?:this|these)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WORK_ON_TEXT = re.compile(
    rf"""^(?:please\ |can\ you\ |could\ you\ )?{_TEXT_TASK}
        (?:\ (?:this|these|it|the\ following|(?:in)?to|in)\b|\W*$)
      |^(?:is|are)\ (?:this|these)\ (?:\w+\ ){{0,3}}(?:right|correct|true|accurate|any\ good)\b
      |\b(?:think|thoughts|opinion)\ (?:of|on|about)\ (?:this|these)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES_ITS_TEXT = re.compile(r"https?://|(?<!\S)[@#]\w|\w/\w+[./]")
_ANOTHERS = re.compile(
    r"""\b(?:another|other|their|his|her|someone(?:\ else)?['’]s|different)\ (?:\w+\ )?
        (?:repo\w*|project|team|company|code\ ?base|rules|conventions|guidelines|\w+\.mdc?\b)
      |\b(?:rules|conventions|guidelines)\ (?:of|from)\ (?!now\b|here\b|our\b|my\b|this\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN_WORDS = re.compile(
    r"""\b(?:remember|rules?|conventions?|preferences?|always|never|from\ now\ on|in\ (?:the\ )?future
      |the\ fix|known\ issue|(?:message|error|log)\ (?:format|style)
      |(?:my|some|few)\ (?:feedback|comments|suggestions|thoughts|ideas|answers?)(?!\ from)
      |i\ (?:want|need|would\ like)\ [^.:]{0,60}(?:following|below))\b""",
    re.IGNORECASE | re.VERBOSE,
)
# It answers something that stands above it, and names nothing else.
_REACTION = re.compile(
    r"""(?:\^+\ |(?:but\ |personally,?\ )?i\ (?:\w+ly\ )?(?:disagree|(?:don['’]?t|do\ not)\ (?:agree|buy))
          (?:\ with)?(?:\ (?:this|that|it|him|her|them))?\ ?(?:[.,!;]|though|$)
      |(?:is|are)\ (?:that|he|she|they)\ (?:right|correct|true)\b
      |(?:that|this|the\ above)(?:['’]s|\ is|\ was)
        \ (?:from|what\ (?!i\b|we\b|you\b)[\w\ ]{1,30}(?:said|wrote|sent))\b
      |(?:how|what)\ (?:should|do)\ i\ (?:reply|respond|answer|tell)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_RETURN = re.compile(r"(?:anyway|btw|by the way|unrelated|separately)\b", re.IGNORECASE)
_REVIEW = re.compile(
    r"""(?:^|[.!]\ )Consider\ \w+ing\b|\b(?:High|Medium|Low)\ Severity\b
      |\b(?:[Tt]his|which)\ (?:could|can|would|may|will)\ (?:\w+ly\ )?(?:cause|lead|allow|result|break)\b""",
    re.VERBOSE | re.MULTILINE,
)
_PERSONAL = re.compile(
    r"\b(?:I|i|[Ww]e|[Mm]y|[Oo]ur|me|us|[Ll]et['’]?s|[Yy]ou|Always|Never|Don['’]?t|Use)\b(?!\.e)"
)
_CODE_NAME = re.compile(r"[a-z][A-Z_][a-z]{2}|\w\(\)|`")


def before_document(text: str) -> str:
    """Returns the text up to a form, a chat's log or several Markdown headings."""
    lines = text.splitlines()
    headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
    starts = [at for at, line in enumerate(lines) if _FORM_LINE.match(line)]
    return "\n".join(lines[: min([*starts, *(headings if len(headings) > 1 else ())], default=None)])


def without_pastes(paragraphs: list[Paragraph]) -> Iterator[str]:
    """Yields the writer's own paragraphs: up to a paste, and again from where their voice returns."""
    paragraphs = _from_reaction(paragraphs)
    introduction: Paragraph | None = None
    pasted: list[Paragraph] = []
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        if introduction and not _ends_paste(paragraph, introduction, pasted):
            pasted.append(paragraph)
            continue
        introduction, pasted, text = None, [], paragraph.text
        if (handover := _HANDOVER.search(text)) and not _is_own(text[: handover.end()]):
            introduction, pasted = paragraph, [Paragraph(rest)] if (rest := text[handover.end() :]) else []
            text = " ".join(sentences_in(text[: handover.end()])[:-1])
        elif following and not paragraph.is_item and _points_at_text(text, following):
            introduction = paragraph
        if not _is_report(text):
            yield text


def _from_reaction(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Leaves out what the writer answers, unless that is a block which is left out anyway."""
    for at, paragraph in enumerate(paragraphs):
        if at and not (paragraph.is_item or paragraph.follows_block) and _REACTION.match(paragraph.text):
            return paragraphs[at:]
    return paragraphs


def _is_own(introduction: str) -> bool:
    is_disowned = _ANOTHERS.search(introduction) or _WORK_ON_TEXT.search(introduction)
    return bool(_OWN_WORDS.search(introduction)) and not is_disowned


def _points_at_text(text: str, following: Paragraph) -> bool:
    """Tells whether the paragraph points at what follows it, and not at a link or at output in between."""
    if len(text) > _INTRODUCTION_CHARS or following.follows_output or _NAMES_ITS_TEXT.search(text):
        return False
    is_same_voice = following.text[0].islower() and text[0].islower() and not following.is_item
    points = (_POINTER.search(text) or _ANOTHERS.search(text)) and not (is_same_voice or _is_own(text))
    return bool(points or _WORK_ON_TEXT.search(text))


def _ends_paste(paragraph: Paragraph, introduction: Paragraph, pasted: list[Paragraph]) -> bool:
    """Tells whether the paste was a marked block, or the writer is back, as their lower case may show."""
    if not pasted:
        return paragraph.follows_block
    is_casual = introduction.text[0].islower() and re.match(r"[a-z]+,? [a-z]", paragraph.text)
    is_back = _RETURN.match(paragraph.text) or (is_casual and all(each.text[0].isupper() for each in pasted))
    return paragraph.follows_blank and not paragraph.is_item and bool(is_back)


def _is_report(paragraph: str) -> bool:
    """Tells whether it is a review comment or an analysis: formal, and about no one."""
    is_technical = (
        len(paragraph) > _REPORT_CHARS and not paragraph[0].islower() and _CODE_NAME.search(paragraph)
    )
    return bool(_REVIEW.search(paragraph) or is_technical) and not _PERSONAL.search(paragraph)
