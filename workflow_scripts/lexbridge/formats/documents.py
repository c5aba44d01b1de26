"""Documents read as sentences: which reader a file takes, plain text, and subtitles."""

import html
import io
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from lexbridge.corpus.splitting import (
    ENDS_SENTENCE,
    SMALL_START,
    Sentence,
    sentence_spans,
)
from lexbridge.errors import LexbridgeError
from lexbridge.formats import rich_text
from lexbridge.formats.rich_text import document_lines, joint, too_long, unwrapped
from lexbridge.formats.sources import LONGEST_LINE, Source, clean
from lexbridge.formats.unread import refuse_unread_document

MOST_SENTENCES = 500_000

_PARAGRAPH_READERS: dict[str, Callable[[Source], Iterable[str]]] = {
    ".docx": rich_text.read_docx,
    **dict.fromkeys((".html", ".htm", ".xhtml"), rich_text.read_html),
    **dict.fromkeys((".md", ".markdown"), rich_text.read_markdown),
}
_SUBTITLES = (".srt", ".vtt")

_WRAP_WIDTHS = range(20, 161)  # columns
_FULL_LINE = 0.75  # of the width, with the next line's first word
_BULLET = re.compile(r"\s*[-*+•◦▪]\s+")
_ITEM = re.compile(rf"{_BULLET.pattern}|\s*\(?\d{{1,2}}[.)]\s")
_RULE = re.compile(r"\s*(?:[-=~*_#+|]\s?){3,}+")

_LONGEST_PAUSE = 3.0  # seconds between two cues of one sentence
_LEAST_PUNCTUATED = 0.2  # the share of cues that end a sentence, in subtitles with punctuation
_WORD_TIME = re.compile(r"<[\d:]+\.\d+>")
_CUE_MARKUP = re.compile(r"<rt>[^<]*|</?[A-Za-z][^<>]*>|\{\\[^{}]*\}")
_SPEAKER_DASH = re.compile(r"^(?:[-‐–—]|>>)(?!\d)\s*")
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫].*")


class _Line(NamedTuple):
    """A line of a subtitle."""

    text: str
    cue: int
    start: float
    end: float
    is_new_speaker: bool


def is_document(file: Source) -> bool:
    """Whether its name says that it can only be a document. Plain text may be a file of lines."""
    return file.suffix in (*_PARAGRAPH_READERS, *_SUBTITLES)


def read_document(source: Source, language: str, *, presplit: bool = False) -> list[Sentence]:
    """With `presplit`, each line of plain text is a sentence, as is each paragraph or cue."""
    source = source.rereadable()
    refuse_unread_document(source)
    read = _subtitle_sentences if source.suffix in _SUBTITLES else _paragraph_sentences
    sentences = []
    for sentence in read(source, language, presplit):
        sentences.append(sentence)
        if len(sentences) > MOST_SENTENCES:
            raise too_long(source, MOST_SENTENCES, "sentences")
    return sentences


def _paragraph_sentences(source: Source, language: str, presplit: bool) -> Iterator[Sentence]:
    paragraphs: Iterable[str]
    if read := _PARAGRAPH_READERS.get(source.suffix):
        paragraphs = read(source)
    else:
        lines = document_lines(source)
        paragraphs = lines if presplit else _plain_paragraphs(lines)
    characters = 0
    for number, paragraph in enumerate(paragraphs, 1):
        characters += len(paragraph)
        if characters > LONGEST_LINE:
            raise too_long(source, LONGEST_LINE, "characters")
        ref = f"{source.file.name}:{number}"
        text = clean(paragraph)
        for start, end in [(0, len(text))] if presplit and text else sentence_spans(text, language):
            yield Sentence(text[start:end], ref, number)


def _plain_paragraphs(lines: list[str]) -> Iterator[str]:
    """Lines are joined where they were wrapped. Any other line is a paragraph."""
    lines = ["" if _RULE.fullmatch(line) else line.rstrip() for line in lines]
    width = _wrap_width(lines)
    paragraph: list[str] = []
    for line, following in pairwise([*lines, ""]):
        if not line:
            continue
        paragraph.append(line)
        if _starts_item(paragraph, following, width) or not _runs_on(line, following, width):
            text = unwrapped(paragraph)
            yield text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
            paragraph = []


def _wrap_width(lines: list[str]) -> int | None:
    """In wrapped text, many lines are about as long as the longest, and stop in mid-sentence."""
    widths = sorted(_width(line) for line in lines if line)
    width = widths[len(widths) * 9 // 10] if widths else 0
    inner = [(line, following) for line, following in pairwise(lines) if line and following]
    full = [(line, following) for line, following in inner if _width(line) >= _FULL_LINE * width]
    unfinished = sum(
        not ENDS_SENTENCE.search(line) and not following.lstrip()[0].isupper()
        for line, following in full
    )
    is_wrapped = 3 * unfinished >= len(full) > 0 and 3 * len(full) >= len(inner)
    return width if is_wrapped and width in _WRAP_WIDTHS else None


def _starts_item(paragraph: list[str], following: str, width: int | None) -> bool:
    """Wrapping may also bring a sentence's dash or number to the start of a line."""
    if not _ITEM.match(following):
        return False
    last = paragraph[-1]
    if width is None or _ITEM.match(paragraph[0]) or following[0] not in "-0123456789":
        return True
    is_full = _width(last) + _width(following.split()[0]) >= _FULL_LINE * width
    return not is_full or last.endswith(":") or bool(ENDS_SENTENCE.search(last))


def _runs_on(line: str, following: str, width: int | None) -> bool:
    if not following:
        return False
    if SMALL_START.match(following.lstrip()) and not ENDS_SENTENCE.search(line):
        return width is not None or line != line.lower()
    if width is None:
        return False
    next_word = following.split()[0] if joint(line, following) else ""
    return _width(line) + _width(next_word) >= _FULL_LINE * width


def _width(line: str) -> int:
    """Columns on a terminal, where a Chinese character takes two."""
    if line.isascii():
        return len(line)
    return len(line) + sum(unicodedata.east_asian_width(sign) in "WF" for sign in line)


def _subtitle_sentences(source: Source, language: str, presplit: bool) -> Iterator[Sentence]:
    """A sentence has the number of its first cue, and lasts until the end of its last one."""
    for lines in _utterances(list(_subtitle_lines(source)), presplit):
        pieces = [line.text + joint(line.text, after.text) for line, after in pairwise(lines)]
        text = "".join(pieces) + lines[-1].text
        line_starts = list(accumulate(map(len, pieces)))  # of all but the first
        for start, end in [(0, len(text))] if presplit else sentence_spans(text, language):
            first = lines[bisect_right(line_starts, start)]
            last = lines[bisect_right(line_starts, end - 1)]
            ref = f"{source.file.name}:{first.cue}"
            yield Sentence(text[start:end], ref, first.cue, (first.start, last.end))


def _utterances(lines: list[_Line], presplit: bool) -> Iterator[list[_Line]]:
    """Runs of lines that no sentence goes beyond. Without punctuation, each cue is one."""
    last_lines = {line.cue: line.text for line in lines}.values()
    finished = sum(bool(ENDS_SENTENCE.search(text)) for text in last_lines)
    is_by_cue = presplit or finished < _LEAST_PUNCTUATED * len(last_lines)
    start = 0
    for place, (line, after) in enumerate(pairwise(lines), 1):
        is_pause = after.start - line.end > _LONGEST_PAUSE and not SMALL_START.match(after.text)
        is_sound = _SOUND.fullmatch(line.text) or _SOUND.fullmatch(after.text)
        is_turn = not presplit and (after.is_new_speaker or is_sound)
        if is_turn or (after.cue != line.cue and (is_by_cue or is_pause)):
            yield lines[start:place]
            start = place
    if lines:
        yield lines[start:]


def _subtitle_lines(source: Source) -> Iterator[_Line]:
    import pysubs2  # slow to import

    text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(clean, document_lines(source))) + "\n")
    # Automatic captions time each word, and show each line again above the next one.
    text, is_rolling = _WORD_TIME.subn("", text)
    if source.suffix == ".vtt":  # pysubs2 would take notes, styles and the names of cues for text
        cues_only = re.findall(r"^.*?-->.*\n(?:(?!.*-->).+\n)*", text, re.MULTILINE)
        text = "".join(f"{cue}\n0\n" for cue in cues_only)
    cues = pysubs2.SSAFile.from_file(io.StringIO(text), source.suffix[1:], keep_html_tags=True)
    if not cues and source.suffix == ".srt" and text.strip():
        raise LexbridgeError(
            f"{source} has no cues, with times like 00:00:01,000 --> 00:00:02,500."
        )
    previous = ""
    for number, cue in enumerate(cues, 1):
        for marked in cue.text.split("\\N"):
            line = clean(html.unescape(_CUE_MARKUP.sub("", marked)))
            line, dashes = _SPEAKER_DASH.subn("", line)
            if line and not (is_rolling and line == previous):
                is_new_speaker = bool(dashes) and not SMALL_START.match(line)
                yield _Line(line, number, cue.start / 1000, cue.end / 1000, is_new_speaker)
                previous = line
