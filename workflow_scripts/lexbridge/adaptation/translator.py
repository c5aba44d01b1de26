"""Raw sentences in, raw translations out."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from lexbridge.adaptation.engine import RESERVED_NAMES, spelling
from lexbridge.adaptation.folder import ENGINE, SIDES, WEIGHTS
from lexbridge.adaptation.package import check_tables
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.weights import POSITIONS, table_heights
from lexbridge.adaptation.words import Words
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, read_manifest
from lexbridge.formats.reading import clean

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 512


class Translator:
    """A model folder, ready to translate."""

    def __init__(self, folder: Path, *, threads: int = 1, **decoding: float) -> None:
        """`decoding` overrides the folder's `beam`, `length_penalty` or `max_tokens`."""
        manifest = read_manifest(folder, TRANSLATION)
        import ctranslate2

        self._decoding = manifest["decoding"] | decoding
        self._tags = set(manifest["tags"])
        try:
            self._words = [Words(folder / side) for side in SIDES]
            self._units = [Units.load(folder / side) for side in SIDES]
            check_tables(table_heights(folder / WEIGHTS), self._units, folder)
            self._engine = ctranslate2.Translator(str(folder / ENGINE), intra_threads=threads)
        except (OSError, ValueError, RuntimeError) as error:
            raise LexbridgeError(f"{folder} is not a whole model folder: {error}") from error

    def translate(self, lines: Iterable[str], *, eager: bool = False) -> Iterator[str]:
        """One line for each line. An empty one stays empty, and a long one is taken in parts."""
        numbered = enumerate(lines, 1)
        while group := list(islice(numbered, 1 if eager else _LINES_AT_ONCE)):
            parts = [self._parts(number, line) for number, line in group]
            found = iter(self._search([part for own in parts for part in own]))
            for own in parts:
                units = [unit for _ in own for unit in next(found) if unit not in self._tags]
                yield self._words[1].join(self._units[1].join([u.rstrip(" ") for u in units]))

    def _parts(self, number: int, line: str) -> list[list[str]]:
        units = list(map(spelling, self._units[0].split(self._words[0].split(clean(line)))))
        limit = self._decoding["max_tokens"]
        if len(units) > limit:
            log.warning(
                "line %d has %d tokens: translating %d at a time", number, len(units), limit
            )
        return [units[start : start + limit] for start in range(0, len(units), limit)]

    def _search(self, sources: list[list[str]]) -> list[list[str]]:
        """Beam search in groups of similar length, each with a fitting cap on its output."""
        unknown, start, _ = RESERVED_NAMES
        groups: dict[int, list[int]] = {}
        for number, source in enumerate(sources):
            groups.setdefault(-(-len(source) // 8) * 8, []).append(number)
        found: dict[int, list[str]] = {}
        for length, numbers in groups.items():
            results = self._engine.translate_batch(
                [sources[number] for number in numbers],
                max_batch_size=32,
                beam_size=self._decoding["beam"],
                length_penalty=self._decoding["length_penalty"],
                max_decoding_length=min(2 * length + 10, POSITIONS - 1),
                suppress_sequences=[[start], [unknown]] if self._units[1].pieces else [[start]],
            )
            found |= {n: result.hypotheses[0] for n, result in zip(numbers, results, strict=True)}
        return [found[number] for number in range(len(sources))]
