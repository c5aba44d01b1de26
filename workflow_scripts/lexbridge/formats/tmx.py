"""Translation memories in TMX."""

from collections.abc import Iterator

from lexbridge.errors import LexbridgeError
from lexbridge.formats.inline import inline_text
from lexbridge.formats.markup import read_elements
from lexbridge.formats.source import Source, Unit


def read(source: Source) -> Iterator[Unit]:
    """A unit's reference is its `tuid` or, if it has none, its number."""
    number, has_segments = 0, False
    for number, (unit, _, _) in enumerate(read_elements(source, {"tu"}), 1):
        texts: dict[str, str] = {}
        for variant in unit.findall("tuv"):
            language = (variant.get("xml:lang") or variant.get("lang", "")).strip()
            if language and not texts.get(language) and (seg := variant.find("seg")) is not None:
                texts[language] = inline_text(seg)
        has_segments |= bool(texts)
        yield Unit(unit.get("tuid") or str(number), texts)
    if number and not has_segments:
        raise LexbridgeError(
            f'{source} has no <seg> text. TMX has each sentence as <tuv xml:lang="en"><seg>...'
            "</seg></tuv>: export the memory again."
        )
