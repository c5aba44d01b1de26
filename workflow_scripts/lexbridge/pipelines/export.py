"""The command `export`: what of a folder goes into a termbase, a FLEx lexicon or a table."""

import logging
import uuid
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StrictBool

from lexbridge.corpus.codes import Pair, base_code, language_tag
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.exports import Concept, LiftEntry, write_csv, write_lift, write_tbx
from lexbridge.formats.glossary import FORBIDDEN, read_glossary
from lexbridge.formats.sources import Source
from lexbridge.lexicon.review import DICTIONARY, NOT_A_TERM, Record, between, load_review
from lexbridge.lexicon.store import FURTHER, LIKELY_TERM, REVIEW, SURE, Store
from lexbridge.pipelines import Place
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.settings.base import checked

log = logging.getLogger(__name__)

TBX, LIFT, CSV = SUFFIXES = ".tbx", ".lift", ".csv"
_ENGLISH = "en", "eng", "english"
_FIRST_GLOSS = 2, 0.1  # the least count and share of a headword's first gloss


@checked
def export(
    folder: Place,
    out: Place,
    *,
    source: str | None = None,
    target: str | None = None,
    min_score: Annotated[float, Field(ge=0, le=1, strict=True)] | None = None,
    tbx: Literal[2008, 3] = 2008,
    examples: StrictBool = False,
    force: StrictBool = False,
) -> dict[str, int]:
    """Write the format that `out`'s name ends in, and count its `entries` and `translations`.

    A termbase (.tbx, of the edition `tbx`) gets the terms; a FLEx lexicon (.lift) the headwords and
    the terms of several words; and a .csv file the terms and all other words. Each gets all that
    the user has accepted, and no guess. Only `examples` adds sentences of the text, to a .tbx or
    .lift file. Only `force` replaces a file that is not an unedited output of ours.
    """
    from lexbridge.pipelines.workspace import output_file

    path, lexicon = Path(out), Lexicon(folder)
    kind = path.suffix.lower()
    if kind not in SUFFIXES:
        raise LexbridgeError(f"The name {out} must end in one of {', '.join(SUFFIXES)}.")
    if examples and kind == CSV:
        raise LexbridgeError("A .csv file has no place for --examples. Write .tbx or .lift.")
    if tbx != 2008 and kind != TBX:
        raise LexbridgeError(f"--tbx is for a termbase, but the name {out} doesn't end in {TBX}.")
    if lexicon.has_only_words:
        log.warning("%s has only words. Run embed again to export terms and headwords.", folder)
    pairs = directions(lexicon, path, source, target)
    glossaries = [_Glossary(lexicon, pair, kind, min_score, examples) for pair in pairs]
    listings = [listing for glossary in glossaries for listing in glossary.listings]
    if not listings:
        raise LexbridgeError(
            f"No entry of {folder} is sure enough. Lower --min-score, or accept some in the "
            "workbook and run embed again."
        )
    entries = _lift_entries(glossaries, path) if kind == LIFT else []
    with output_file(path, force=force) as scratch:
        if kind == LIFT:
            write_lift(scratch, pairs[0][0], entries)
        elif kind == TBX:
            write_tbx(scratch, pairs[0], list(glossaries[0].concepts()), tbx)
        else:
            write_csv(scratch, pairs[0], listings)
    translations = sum(len(listing.translations) for listing in listings)
    return {"entries": len(entries or listings), "translations": translations}


def directions(lexicon: Lexicon, out: Path, source: str | None, target: str | None) -> list[Pair]:
    """One, except that a LIFT file has its vernacular with every gloss language.

    FLEx adds the headwords' language to a project's vernaculars, so English is one only if named.
    """
    if out.suffix.lower() != LIFT:
        return [lexicon.direction(source, target)]
    if not source:
        glosses = target and lexicon.code(target)
        possible = [code for code in lexicon.languages if code != glosses]
        named = {record.lift.vernacular for record in _records(lexicon) if record.lift}
        possible = [code for code in possible if code in named] or possible
        possible = [code for code in possible if base_code(code) not in _ENGLISH]
        if not possible or (len(possible) > 1 and len(lexicon.languages) > 2):
            raise LexbridgeError(
                "Name the vernacular, the language of the headwords, with --from. "
                f"{lexicon.folder} has {', '.join(lexicon.languages)}."
            )
        source = possible[0]
    targets = [target] if target else lexicon.partners(lexicon.code(source))
    return [lexicon.direction(source, code) for code in targets]


def _records(lexicon: Lexicon) -> list[Record]:
    path = lexicon.folder / REVIEW
    return load_review(path).records if path.exists() else []


class _Glossary:
    """The `listings` that one direction exports: the learnt ones, and then a client's others."""

    def __init__(
        self, lexicon: Lexicon, pair: Pair, kind: str, min_score: float | None, examples: bool
    ) -> None:
        self.pair, self.records = pair, between(_records(lexicon), pair)
        self.source_key, self.target_key = (lexicon.tokenizer(code).normalise for code in pair)
        self._kind, self._min_score = kind, min_score
        self._sure = SURE if min_score is None else min_score
        self._doubted = {self.source_key(r.source) for r in self.records if r.rejected}
        self._renamed = {self.source_key(r.source) for r in self.records if r.merge_into}
        self._accepted = {
            (self.source_key(r.source), self.target_key(r.target))
            for r in self.records
            if r.accepted
        }
        self._listings: dict[str, Listing] = {}  # by the source's key
        self._heads: dict[str, str] = {}  # that key, for each form's
        for listing in self._learnt(lexicon):
            self._add(listing if kind == LIFT else self._as_accepted(listing))
        self._add_dictionaries()
        non_terms = {self.source_key(r.source) for r in self.records if r.decision == NOT_A_TERM}
        self.listings = [
            replace(listing, translations=translations)
            for key, listing in self._listings.items()
            if kind != TBX or key not in non_terms
            if (translations := self._shown(listing.translations, examples))
        ]

    def concepts(self) -> Iterator[Concept]:
        """One for each listing, except that a client's entries keep their synonyms and homonyms."""
        by_target = defaultdict(list)
        for record in between(self.records, self.pair[::-1]):
            by_target[self.target_key(record.source)].append(record)
        for listings in self._by_concept():
            listing = replace(listings[0], translations=self._pooled(listings))
            sources = {self.source_key(one.text): (one.text, "") for one in listings}
            for found in _reviewed(listing).translations:
                for record in by_target[self.target_key(found.word)]:
                    key = self.source_key(record.target)
                    if record.status == FORBIDDEN or (record.status and key in sources):
                        sources[key] = sources.get(key, (record.target,))[0], record.status
            ordered = sorted(sources.values(), key=lambda s: (s[1] == FORBIDDEN, not s[1]))
            yield Concept(dict(ordered), listing)

    def _by_concept(self) -> Iterable[list[Listing]]:
        """A translation that no termbase gave goes with its listing's first that one did."""
        given = {
            (self.source_key(record.source), self.target_key(record.target)): record.concept
            for record in self.records
        }
        concepts: dict[str, list[Listing]] = defaultdict(list)
        for listing in self.listings:
            key = self.source_key(listing.text)
            names = [given.get((key, self.target_key(f.word))) for f in listing.translations]
            first = next(filter(None, names), key)
            parts = defaultdict(list)
            for name, found in zip(names, listing.translations, strict=True):
                parts[name or first].append(found)
            for name, part in parts.items():
                concepts[name].append(replace(listing, translations=part))
        return concepts.values()

    def _pooled(self, synonyms: Sequence[Listing]) -> list[Candidate]:
        """Each translation once, with all its notes. It is forbidden if it is so for any term."""
        pooled: dict[str, Candidate] = {}
        for found in (found for listing in synonyms for found in listing.translations):
            old = pooled.get(key := self.target_key(found.word), found)
            note = "\n".join(dict.fromkeys([*old.note.splitlines(), *found.note.splitlines()]))
            if old is not found:
                found = replace(found if found.status == FORBIDDEN else old, note=note)
            pooled[key] = found
        return self._shown(list(pooled.values()), examples=True)

    def _learnt(self, lexicon: Lexicon) -> Iterator[Listing]:
        capitals = [Store(lexicon.folder).capitals(code) for code in self.pair]
        words = [_capitalised(word, *capitals) for word in lexicon.entries(*self.pair)]
        terms = [] if lexicon.has_only_words else lexicon.terms(*self.pair)
        if self._kind == LIFT and not lexicon.has_only_words:
            for headword in lexicon.headwords(*self.pair):
                yield self._supported(_capitalised(headword, *capitals))
        for term in terms:
            yield self._term(term) if self._kind != LIFT or " " in term.text else _reviewed(term)
        for word in words:
            is_listed = self.source_key(word.text) in self._heads
            if lexicon.has_only_words or (self._kind == CSV and not is_listed):
                yield _scoring(word, self._sure)
            else:
                yield _reviewed(word)

    def _term(self, term: Listing) -> Listing:
        """A likely term has its first translation, unless that is first only by a rejection."""
        least = LIKELY_TERM if self._min_score is None else self._min_score
        if term.termhood is None:  # an earlier format
            return _scoring(term, self._sure)
        if term.termhood < least or least == 1:
            return _reviewed(term)
        if self._doubted.intersection(map(self.source_key, [term.text, *term.forms])):
            return _scoring(term, SURE)
        first, *others = term.translations
        kept = [found for found in others if found.reviewed or _reaches(found, FURTHER)]
        return replace(term, translations=[first, *kept])

    def _as_accepted(self, term: Listing) -> Listing:
        """`hands = mains` accepts the term `hand`, but doesn't say that hand is mains."""
        targets = [self.target_key(f.word) for f in term.translations if len(f.forms) > 1]
        forms = (
            form
            for form in (term.text, *term.forms)
            if self.source_key(form) not in self._renamed
            if any((self.source_key(form), target) in self._accepted for target in targets)
        )
        return replace(term, text=next(forms, term.text))

    def _supported(self, headword: Listing) -> Listing:
        """A common word spreads its links over many glosses, so a small share may be a sure one."""
        if self._min_score is not None:
            return _scoring(headword, self._min_score)
        kept = [
            found
            for place, found in enumerate(headword.translations)
            if found.reviewed
            or found.score >= SURE
            or _reaches(found, FURTHER if place else _FIRST_GLOSS)
        ]
        return replace(headword, translations=kept)

    def _add(self, listing: Listing) -> None:
        """A later listing of a source, or of one of its forms, adds the new translations."""
        if not listing.translations:
            return
        key = self.source_key(listing.text)
        head = self._listings.get(key) or self._listings.get(self._heads.get(key, ""))
        new = [f for f in listing.translations if not head or self._match(head, f.word) is None]
        if key in self._listings:
            self._listings[key].translations.extend(new)
        elif new:
            self._listings[key] = replace(listing, translations=new)
            for form in (key, *map(self.source_key, listing.forms)):
                self._heads.setdefault(form, key)

    def _add_dictionaries(self) -> None:
        """A client's pairs stay as the client spells them, whether or not the text has them."""
        given = [r for r in self.records if r.origin == DICTIONARY and (r.accepted or r.status)]
        keys = {self.source_key(record.source) for record in given}
        spelt: set[tuple[str, str]] = set()
        for record in given:
            key = self.source_key(record.source)
            head = self._heads.get(key, key)
            if head in self._listings and head not in keys and key not in self._listings:
                self._listings[key] = self._listings.pop(head)  # the client cites another form
            listing = self._listings.get(key, Listing(record.source, []))
            listing = self._listings[key] = replace(listing, text=record.source)
            place = self._match(listing, record.target)
            if place is None or (key, listing.translations[place].word) in spelt:
                place = len(listing.translations)
                listing.translations.append(Candidate(record.target, 0, 0))
            spelt.add((key, record.target))
            found = listing.translations[place]
            listing.translations[place] = replace(
                found,
                word=record.target,
                score=float(record.accepted),
                accepted=record.accepted,
                status=record.status,
                note=found.note or record.full_note,
                definition=record.definition or found.definition,
                part_of_speech=record.part_of_speech or found.part_of_speech,
            )

    def _match(self, listing: Listing, target: str) -> int | None:
        """Which of its translations is spelt so, or else has that form."""
        key, found = self.target_key(target), list(enumerate(listing.translations))
        places = [n for n, one in found if self.target_key(one.word) == key]
        places += [n for n, one in found if key in map(self.target_key, one.forms)]
        return places[0] if places else None

    def _shown(self, translations: Sequence[Candidate], examples: bool) -> list[Candidate]:
        """Only TBX can mark a forbidden one. A reviewed term gets no unreviewed synonym."""
        is_settled = self._kind != LIFT and any(found.accepted for found in translations)
        kept = [
            found if examples else replace(found, example=None, ref=None)
            for found in translations
            if (
                self._kind == TBX if found.status == FORBIDDEN else found.accepted or not is_settled
            )
        ]
        return sorted(kept, key=lambda f: (f.status == FORBIDDEN, not f.accepted, not f.status))


def _reaches(found: Candidate, least: tuple[int, float]) -> bool:
    return found.together >= least[0] and found.score >= least[1]


def _scoring(listing: Listing, least: float) -> Listing:
    """With the translations that were reviewed, or that score so much and are no guesses."""
    kept = [f for f in listing.translations if f.reviewed or _reaches(f, (1, least))]
    return replace(listing, translations=kept)


def _reviewed(listing: Listing) -> Listing:
    return replace(listing, translations=[f for f in listing.translations if f.reviewed])


def _capitalised(listing: Listing, source: dict[str, str], target: dict[str, str]) -> Listing:
    return replace(
        listing,
        text=source.get(listing.text, listing.text),
        forms=[source.get(form, form) for form in listing.forms],
        translations=[
            replace(found, word=target[found.word]) if found.word in target else found
            for found in listing.translations
        ],
    )


class _LiftIds:
    """GUIDs, by which FLEx merges: those of the file being replaced, or else from the words."""

    def __init__(self, glossaries: Sequence[_Glossary], out: Path) -> None:
        self._vernacular, self._key = glossaries[0].pair[0], glossaries[0].source_key
        self._earlier: dict[str, str] = {}  # by the headword's key
        self._earlier_senses: dict[tuple[str, ...], str] = {}
        self._cited = {self._key(listing.text) for one in glossaries for listing in one.listings}
        with suppress(LexbridgeError):  # --force may replace any file
            pairs = read_glossary(Source(out), ()) if out.is_file() else None
            for pair in pairs or ():
                if pair.lift and pair.languages[0] == language_tag(self._vernacular):
                    self._earlier.setdefault(self._key(pair.source), pair.lift.entry)
                    gloss = pair.lift.entry, pair.languages[1], pair.target.casefold()
                    self._earlier_senses[gloss] = pair.lift.sense

    def derived(self, headword: str, *gloss: str) -> str:
        words = "lexbridge", language_tag(self._vernacular), self._key(headword), *gloss
        return str(uuid.uuid5(uuid.NAMESPACE_URL, ascii(words)))

    def entry(self, listing: Listing, taken: Container[str]) -> str:
        """It stays when another of the entry's forms has become its headword."""
        key = self._key(listing.text)
        forms = [key, *(form for form in map(self._key, listing.forms) if form not in self._cited)]
        earlier = (self._earlier[form] for form in forms if form in self._earlier)
        guids = *earlier, self.derived(key), self.derived(key, "split off")
        return next(guid for guid in guids if guid not in taken)

    def sense(self, entry: LiftEntry, code: str, gloss: str) -> str:
        words = language_tag(code), gloss.casefold()
        earlier = self._earlier_senses.get((entry.guid, *words))
        return earlier or self.derived(entry.headword, *words)


def _lift_entries(glossaries: Sequence[_Glossary], out: Path) -> list[LiftEntry]:
    """The best gloss of each language shares a sense. Any other has its own, or the linguist's."""
    ids, key = _LiftIds(glossaries, out), glossaries[0].source_key
    entries: dict[str, LiftEntry] = {}  # by GUID
    by_key: dict[str, LiftEntry] = {}
    homes: dict[tuple[str, str, str], tuple[LiftEntry, str]] = {}  # of the linguist's glosses
    for glossary in glossaries:
        for record in glossary.records:
            known, headword = record.lift, record.source
            if not known or known.vernacular != glossary.pair[0]:
                continue
            is_ours = known.entry == ids.derived(headword)
            entry = entries.setdefault(
                known.entry, LiftEntry(headword, known.entry, known.lexeme, is_ours)
            )
            by_key.setdefault(key(headword), entry)
            if known.sense:
                gloss = key(headword), glossary.pair[1], glossary.target_key(record.target)
                homes[gloss] = entry, known.sense
                if not is_ours:
                    entry.linguists_senses.add(known.sense)
    first_senses: dict[str, str] = {}  # by the entry's GUID
    for glossary in glossaries:
        code = glossary.pair[1]
        for listing in glossary.listings:
            source = key(listing.text)
            if source not in by_key:
                forms = (by_key.get(key(form)) for form in listing.forms)
                theirs = next((entry for entry in forms if entry and not entry.is_ours), None)
                by_key[source] = theirs or LiftEntry(listing.text, ids.entry(listing, entries))
            entry = entries.setdefault(by_key[source].guid, by_key[source])
            entry.variants = entry.variants or [f for f in listing.forms if key(f) != source]
            for place, found in enumerate(listing.translations):
                own = entry, ids.sense(entry, code, found.word)
                home, sense = homes.get((source, code, glossary.target_key(found.word)), own)
                if (home, sense) == own and not place:
                    first = first_senses.setdefault(entry.guid, sense)
                    sense = sense if code in entry.senses.get(first, ()) else first
                home.senses.setdefault(sense, {}).setdefault(code, []).append(found)
    return [entry for entry in entries.values() if entry.senses]
