"""Reading JSON Lines, or one JSON array of such objects."""

import json
from collections.abc import Iterator
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source, Unit, paired_surrogates

LARGEST_ARRAY = 64 << 20  # bytes
_EXPECTED_JSON = 'expected a whole JSON object on each line, as in {"en": "...", "de": "..."}'


def read_jsonl(source: Source) -> Iterator[Unit]:
    """Each object has the languages as its keys, or under `translation`."""
    for number, fields in _json_values(source):
        if not isinstance(fields, dict):
            raise LexbridgeError(f"{source}, item {number}: {_EXPECTED_JSON}.")
        if isinstance(nested := fields.get("translation"), dict):
            fields = _by_language(nested)
        texts = {_json_text(name): _json_text(value) for name, value in fields.items()}
        yield Unit(str(number), texts)


def _json_values(source: Source) -> Iterator[tuple[int, object]]:
    """The value on each line or, if the whole file is one array, its items."""
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
    for number, line in lines:
        if number > 1 or not line.lstrip().startswith("["):
            yield number, _parse_json(line, source, number)
        else:
            source.read_whole(LARGEST_ARRAY)  # refuses a larger one
            yield from enumerate(_parse_json("\n".join(source.lines()), source, 1), 1)
            return


def _parse_json(text: str, source: Source, line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise LexbridgeError(f"{source}, line {line}: nested too deeply.") from error
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise LexbridgeError(f"{source}, line {line}: {_EXPECTED_JSON}.") from error


def _json_text(value: object) -> str:
    return paired_surrogates(value).replace("\0", " ") if isinstance(value, str) else ""


def _by_language(translation: dict[str, object]) -> dict[str, object]:
    """Hugging Face has two lists for corpora whose languages vary from row to row."""
    languages, texts = translation.get("language"), translation.get("translation")
    if isinstance(languages, list) and isinstance(texts, list):
        return dict(zip(map(str, languages), texts, strict=False))
    return translation
