"""The command `bitext`: documents' sentences in pairs, or a memory with its faults repaired.

Importing this loads nothing heavy.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool, StrictStr

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Tally
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import each_text, read_rows
from lexbridge.formats.sentence_pairs import WRITERS, PairedText, Unpaired
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import locate
from lexbridge.pipelines import Place, Texts, as_paths
from lexbridge.pipelines.align import UNNAMED
from lexbridge.settings.base import checked


@checked
def bitext(
    text: Texts,
    out: Place | None = None,
    *,
    presplit: StrictBool = False,
    min_score: Annotated[float, Field(ge=0, le=1)] | None = None,
    known: Place | Sequence[Place] | None = None,
    columns: Mapping[StrictStr, str | int] | None = None,
    sheet: StrictStr | None = None,
    encoding: StrictStr | None = None,
    force: StrictBool = False,
) -> PairedText:
    """`text` is a document, or a folder of them, for each of two codes; or else a memory.

    The pairs whose probability is at least `min_score` are returned, and written to `out`. Only
    `force` lets that replace a file that is not an unedited output of ours.
    """
    from lexbridge.alignment.beads import CONFIDENT
    from lexbridge.formats.document_pairs import are_documents
    from lexbridge.pipelines.workspace import output_file

    if out is not None and Path(out).suffix.lower() not in WRITERS:
        raise LexbridgeError(f"The name {out} must end in .tmx, .tsv or .jsonl.")
    sources = locate(text, columns, sheet, encoding, unnamed=UNNAMED)
    if len(sources) != 2:
        raise LexbridgeError(
            f"bitext takes two languages, not {len(sources)}: {', '.join(sources)}. Give each of "
            "two as CODE=PATH, even if both are in one file."
        )
    inputs = [*as_paths(known), *(path for source in sources.values() for path in source.paths)]
    if out is not None and Path(out).resolve() in map(Path.resolve, inputs):
        raise LexbridgeError(f"{out} is being read, and would be lost. Choose another --out.")
    kinds = {are_documents(one, plain_too=True) for one in each_text(sources).values() if one}
    if len(kinds) > 1:
        raise LexbridgeError("bitext takes documents or memories, but not both at once.")
    least = CONFIDENT if min_score is None else min_score

    with nullcontext() if out is None else output_file(Path(out), force=force) as scratch:
        if kinds == {True}:
            result = _of_documents(sources, presplit, as_paths(known), encoding, least)
        else:
            result = _of_memory(sources, as_paths(known), encoding, least)
        if not result.pairs:
            raise LexbridgeError(
                f"No pair has a score of {least:g} or more: the texts are too short to tell, or "
                "are not translations of each other."
            )
        if scratch:
            WRITERS[scratch.suffix.lower()](scratch, result.languages, result.pairs)
    return result


def _of_documents(
    sources: Mapping[str, Source],
    presplit: bool,
    known: Sequence[Path],
    encoding: str | None,
    min_score: float,
) -> PairedText:
    from lexbridge.pipelines.pairing import align_documents, read_documents

    first, second = sources
    languages = first, second
    documents, unpaired_files = read_documents(each_text(sources), languages, presplit=presplit)
    texts = {
        code: [sentence.text for document in documents for sentence in document.sentences[side]]
        for side, code in enumerate(languages)
    }
    result = PairedText(languages, unpaired_files=unpaired_files)
    for part in align_documents(documents, languages, _known(known, texts, encoding), min_score):
        result.pairs += part.pairs
        result.unpaired += part.unpaired
        result.warnings += part.warnings
    return result


def _of_memory(
    sources: Mapping[str, Source], known: Sequence[Path], encoding: str | None, min_score: float
) -> PairedText:
    """A pair outside the faulty stretches stays as it is, with the score 1."""
    from lexbridge.alignment.screening import Faults, matches
    from lexbridge.pipelines.pairing import NO_PARTNER, joined_rows, pair_verses

    first, second = sources
    languages, tally, faults = (first, second), Tally(), Faults()
    books: dict[str, str] = {}
    rows = list(read_rows(sources, tally, verbatim=True, misnumbered=books))
    texts = {code: [row.texts[side] for row in rows] for side, code in enumerate(sources)}
    words = _known(known, texts, encoding)
    filled = (row for row in rows if all(map(str.strip, row.texts)))
    pairs = [
        joined_rows([match.row], match.partners, match.probability)
        for match in matches(filled, languages, faults, min_score, words)
        if match.partners
    ]
    pairs += pair_verses(rows, books, languages, tally, words, min_score)
    places = {row.ref: place for place, row in enumerate(rows)}
    result = PairedText(languages, sorted(pairs, key=lambda pair: places[pair.ref]))
    for side, code in enumerate(languages):
        used = {ref for pair in pairs for ref in (pair.source_refs, pair.target_refs)[side]}
        left = (row for row in rows if row.ref not in used and row.texts[side].strip())
        result.unpaired += (Unpaired(code, row.ref, row.texts[side], NO_PARTNER) for row in left)
    result.warnings += filter(None, [*tally.notes, *tally.warnings, faults.warning(languages)])
    if tally.reasons:
        result.warnings.append(f"Left out in reading: {tally.reasons}.")
    return result


def _known(
    paths: Sequence[Path], texts: Mapping[str, Iterable[str]], encoding: str | None
) -> list[Pair]:
    if not paths:
        return []
    from lexbridge.lexicon.intake import read_known
    from lexbridge.lexicon.review import between

    first, second = texts
    records = between(read_known(paths, texts, encoding), (first, second))
    return [(record.source, record.target) for record in records if record.accepted]
