"""The command `check`: a translation against a lexicon folder and a glossary."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import StrictBool, StrictStr

from lexbridge.corpus.codes import Pair, matching_codes
from lexbridge.corpus.segments import Row, Tally
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import check_files
from lexbridge.lexicon.findings import Finding
from lexbridge.lexicon.inflection import Inflection
from lexbridge.lexicon.store import ALIGNER, Store
from lexbridge.pipelines import Place, Texts, as_paths
from lexbridge.pipelines.align import encode_rows
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.settings.base import checked

if TYPE_CHECKING:
    from lexbridge.lexicon.linked import LinkedText
    from lexbridge.lexicon.review import Record

log = logging.getLogger(__name__)


@checked
def check(
    folder: Place,
    text: Texts | None = None,
    *,
    glossary: Place | Sequence[Place] | None = None,
    out: Place | None = None,
    source: StrictStr | None = None,
    target: StrictStr | None = None,
    columns: Mapping[StrictStr, str | int] | None = None,
    sheet: StrictStr | None = None,
    encoding: StrictStr | None = None,
    force: StrictBool = False,
) -> list[Finding]:
    """The places to look at in `text`, or else in the text that `folder` was learnt from.

    The worst come first. `glossary` is what `embed` takes as `known`. `out` is a workbook to write
    them to, and only `force` lets it replace a file that is not an unedited output of ours.
    """
    from lexbridge.formats.xlsx import write_workbook
    from lexbridge.lexicon.checking import check_text
    from lexbridge.lexicon.intake import gather_review
    from lexbridge.pipelines.workspace import output_file
    from lexbridge.reports.workbook import findings_sheet

    if out is not None and Path(out).suffix.lower() != ".xlsx":
        raise LexbridgeError(f"The name {out} must end in .xlsx. For TSV, redirect the output.")
    lexicon = Lexicon(folder)
    pair = direction(lexicon, None if columns else text, source, target, encoding)
    if text is None:
        learnt, rows = [], _own_rows(lexicon, pair)
    else:
        rows = _new_rows(text, pair, columns, sheet, encoding)
        learnt = [] if lexicon.has_only_words else _learnt_rows(lexicon, pair)
    rows = [*learnt, *rows]
    texts: dict[str, list[str]] = {code: [] for code in lexicon.languages}
    texts |= {code: [row.texts[side] for row in rows] for side, code in enumerate(pair)}
    terms = _read_glossary(as_paths(glossary), texts, pair, encoding)
    whole = "\n".join(texts[pair[0]][len(learnt) :]).casefold() if terms else ""
    if terms and not any(record.source.casefold() in whole for record in terms):
        log.warning("No term of the glossary stands in the `%s` text as it is spelt.", pair[0])
    cased = [code for code in lexicon.languages if not lexicon.tokenizer(code).lowercase]
    review = gather_review(lexicon.folder, [], texts, keep_case=cased).review
    findings = check_text(
        _linked(lexicon, pair, rows, len(learnt)),
        [row.ref for row in rows],
        [lexicon.tokenizer(code) for code in pair],
        [_inflection(lexicon, way) for way in (pair, pair[::-1])],
        range(len(learnt), len(rows)),
        review.records,
        terms,
    )
    if out is not None:
        with output_file(Path(out), force=force) as scratch:
            write_workbook(scratch, [findings_sheet(findings, pair)])
    return findings


def direction(
    lexicon: Lexicon,
    text: Texts | None,
    source: str | None,
    target: str | None,
    encoding: str | None,
) -> Pair:
    """A bilingual file's own, unless one is named: a glossary's statuses have a direction."""
    from lexbridge.formats.texts import source_language

    if text and not (source or target) and (label := source_language(text, encoding)):
        source = next(iter(matching_codes(label, lexicon.languages)), None)
    return lexicon.direction(source, target)


def _own_rows(lexicon: Lexicon, pair: Pair) -> list[Row]:
    if lexicon.has_only_words:
        raise LexbridgeError(
            f"{lexicon.folder} is from an earlier lexbridge, and doesn't hold its whole text. Name "
            "the text to check, or run embed again."
        )
    if skipped := lexicon.summary["pairs"]["-".join(sorted(pair))]["skipped"]:
        log.warning(
            "Not checked: %d sentence(s) that embed left out. Name the text to check it all.",
            skipped,
        )
    return _learnt_rows(lexicon, pair)


def _learnt_rows(lexicon: Lexicon, pair: Pair) -> list[Row]:
    """Without the faulty pairs, which a folder holds after the others."""
    pairs = Store(lexicon.folder).sentences(pair)
    sound = len(pairs) - sum(run.pairs for run in lexicon.faulty_runs(*pair))
    return [Row(one.ref or "", (one.source, one.target)) for one in pairs[:sound]]


def _new_rows(
    text: Texts,
    pair: Pair,
    columns: Mapping[str, str | int] | None,
    sheet: str | None,
    encoding: str | None,
) -> list[Row]:
    from lexbridge.formats.texts import locate, pick
    from lexbridge.pipelines.pairing import read_parallel

    sources = locate(text, columns, sheet, encoding, languages=pair, unnamed=pair, to_check=True)
    tally = Tally()
    ordered = {code: sources[code] for code in pick(pair, sources)}
    rows = [row for row in read_parallel(ordered, tally) if all(row.texts)]
    for warning in tally.warnings:
        log.warning("%s", warning)
    if tally.reasons:
        log.warning("Not checked: %s.", tally.reasons)
    if not rows:
        raise LexbridgeError(f"The text has no sentence in both `{pair[0]}` and `{pair[1]}`.")
    return rows


def _read_glossary(
    paths: Sequence[Path], texts: Mapping[str, list[str]], pair: Pair, encoding: str | None
) -> list["Record"]:
    """A glossary without a rule is refused, since every text would pass."""
    from lexbridge.lexicon.intake import read_known
    from lexbridge.lexicon.review import between

    records = between(read_known(paths, texts, encoding), pair)
    if paths and not any(record.accepted or record.status for record in records):
        names = ", ".join(map(str, paths))
        raise LexbridgeError(f"{names} has no terms in `{pair[0]}` and `{pair[1]}` to check.")
    return records


def _linked(lexicon: Lexicon, pair: Pair, rows: Sequence[Row], learnt: int) -> "LinkedText":
    from lexbridge.alignment.aligner import load_aligner
    from lexbridge.lexicon.linked import LinkedText, Side

    check_files(lexicon.folder, lexicon.summary, [ALIGNER])
    aligner = load_aligner(lexicon.folder / ALIGNER, pair)
    tokenizers = [lexicon.tokenizer(code) for code in pair]
    whole, usable = encode_rows(rows, tokenizers, aligner.words, context=learnt)
    links = aligner.align(usable)
    source, target = (
        Side(code, list(whole.spellings[n].words), whole.sides[n], [row.texts[n] for row in rows])
        for n, code in enumerate(pair)
    )
    return LinkedText(source, target, links.pairs, links.first, links.second)


def _inflection(lexicon: Lexicon, pair: Pair) -> Inflection:
    headwords = [] if lexicon.has_only_words else lexicon.headwords(*pair)
    return Inflection(headword.forms for headword in headwords)
