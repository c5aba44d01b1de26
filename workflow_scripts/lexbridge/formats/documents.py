"""Documents, read as sentences."""

from pathlib import Path

from markdown_it import MarkdownIt

from lexbridge.corpus.splitting import Sentence, split_sentences
from lexbridge.formats.sources import Source, clean

_MARKDOWN = (".md", ".markdown")


def is_document(path: Path) -> bool:
    """Whether its name says that it can only be a document. Plain text may be a file of lines."""
    return Source(path).suffix in (*_MARKDOWN, ".docx", ".html", ".htm", ".xhtml", ".srt", ".vtt")


def read_document(source: Source, language: str, *, presplit: bool = False) -> list[Sentence]:
    """With `presplit`, each line of plain text is a sentence."""
    text = "\n".join(source.lines())
    if source.suffix in _MARKDOWN:
        paragraphs = [token.content for token in MarkdownIt().parse(text) if token.type == "inline"]
    else:
        paragraphs = text.split("\n" if presplit else "\n\n")
    return [
        Sentence(sentence, f"{source.file.name}:{number}", number)
        for number, paragraph in enumerate(map(clean, paragraphs), 1)
        if paragraph
        for sentence in ([paragraph] if presplit else split_sentences(paragraph, language))
    ]
