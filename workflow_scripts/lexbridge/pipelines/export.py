"""From a lexicon folder to a glossary that another program reads."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool

from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import WRITERS, Candidate, Listing
from lexbridge.pipelines import Place
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.pipelines.workspace import output_file
from lexbridge.settings.base import checked

log = logging.getLogger(__name__)


@checked
def export(
    folder: Place,
    out: Place,
    *,
    source: str | None = None,
    target: str | None = None,
    min_score: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.5,
    examples: StrictBool = False,
    force: StrictBool = False,
) -> dict[str, int]:
    """Write the format that `out`'s name ends in, and count its `entries` and `translations`.

    A termbase (.tbx) gets the terms; a FLEx lexicon (.lift) the headwords and the terms of several
    words; and a .csv file the terms and all other words. Each gets all that the user has accepted,
    and no guess. Only `examples` adds sentences of the text, to a .tbx or .lift file. Only `force`
    replaces a file that is not an unedited output of ours.
    """
    path, lexicon = Path(out), Lexicon(folder)
    kind = path.suffix.lower()
    if kind not in WRITERS:
        raise LexbridgeError(f"The name {out} must end in one of {', '.join(WRITERS)}.")
    if examples and kind == ".csv":
        raise LexbridgeError("A .csv file has no place for --examples. Write .tbx or .lift.")
    pair = lexicon.direction(source, target)
    words = lexicon.entries(*pair)
    if lexicon.summary["format"] == 1:
        log.warning("%s has only words. Run embed again to export terms and headwords.", folder)
        listings = words
    elif kind == ".lift":
        terms = lexicon.terms(*pair)
        phrases = [term for term in terms if " " in term.text]
        listings = [*lexicon.headwords(*pair), *phrases, *_accepted(words), *_accepted(terms)]
    else:
        listings = [*lexicon.terms(*pair), *(_accepted(words) if kind == ".tbx" else words)]
    spellings = [lexicon.tokenizer(code).normalise for code in pair]
    merged = _merged(listings, min_score, spellings, examples)
    if not merged:
        raise LexbridgeError(
            f"No entry of {folder} has a score of {min_score:g} or more. Lower --min-score, or "
            "accept some in the workbook and run embed again."
        )
    with output_file(path, force=force) as scratch:
        WRITERS[kind](scratch, pair, merged)
    translations = sum(len(listing.translations) for listing in merged)
    return {"entries": len(merged), "translations": translations}


def _accepted(listings: Iterable[Listing]) -> list[Listing]:
    return [
        replace(listing, translations=[found for found in listing.translations if found.accepted])
        for listing in listings
    ]


def _merged(
    listings: Iterable[Listing],
    min_score: float,
    spellings: Sequence[Callable[[str], str]],
    examples: bool,
) -> list[Listing]:
    """One for each source. A later listing of it adds the translations that are new."""
    source_key, target_key = spellings
    merged: dict[str, tuple[Listing, dict[str, Candidate]]] = {}
    for listing in listings:
        for found in listing.translations:
            if found.score >= min_score and not found.guess:
                _, translations = merged.setdefault(source_key(listing.text), (listing, {}))
                exported = found if examples else replace(found, example=None, ref=None)
                translations.setdefault(target_key(found.word), exported)
    return [
        replace(listing, translations=list(translations.values()))
        for listing, translations in merged.values()
    ]
