"""JSON Lines: an object on each line, with the languages as its keys or under `translation`."""

import json
from collections.abc import Iterator

from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import paired_surrogates
from lexbridge.formats.source import Source, Unit


def read(source: Source) -> Iterator[Unit]:
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        where = f"{source}, line {number}"
        try:
            fields = json.loads(line, strict=False)
        except RecursionError as error:
            raise LexbridgeError(f"{where}: nested too deeply.") from error
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise LexbridgeError(
                f"{where}: expected a whole JSON object on each line, as in "
                f'{{"en": "...", "de": "..."}}, but found {line.strip()[:40]!r}.'
            )
        if isinstance(nested := fields.get("translation"), dict):
            fields = _by_language(nested)
        texts = {name: text for name, text in fields.items() if isinstance(text, str)}
        yield Unit(
            str(number), {paired_surrogates(n): paired_surrogates(t) for n, t in texts.items()}
        )


def _by_language(translation: dict[str, object]) -> dict[str, object]:
    """Hugging Face has two lists for corpora whose languages vary from row to row."""
    languages, texts = translation.get("language"), translation.get("translation")
    if isinstance(languages, list) and isinstance(texts, list):
        return dict(zip(map(str, languages), texts, strict=False))
    return translation
