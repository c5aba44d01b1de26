"""A folder that `embed` wrote, opened to look up and align. Looking up needs no NumPy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import StrictStr as Str

from lexbridge.alignment import POSTERIOR
from lexbridge.corpus.codes import Pair, matching_codes
from lexbridge.corpus.segments import Row
from lexbridge.corpus.tokenizers import SPACES, Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.manifest import check_files
from lexbridge.lexicon.search import containing, entry_key, search_key
from lexbridge.lexicon.store import (
    ALIGNER,
    HEADWORDS,
    TERMS,
    WORDS,
    SentencePair,
    Store,
    Suspect,
    tokenizer_file,
)
from lexbridge.pipelines import Device, Place
from lexbridge.pipelines.align import Alignment, align_by_stored
from lexbridge.settings.base import Count, checked

if TYPE_CHECKING:
    from lexbridge.formats.vectors import Vectors


@dataclass(frozen=True)
class FaultyRun:
    """Consecutive pairs that are not translations, from the ref `first` to the ref `last`."""

    first: str
    last: str
    pairs: int
    offset: int | None  # how far down a sentence's translation stands, if it is near


class Lexicon:
    @checked
    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder)
        self._store = Store(self.folder)
        self.summary = self._store.summary
        self.languages: list[str] = self.summary["order"]
        self.has_only_words = self._store.has_only_words  # no terms, headwords or suspect pairs

    @checked
    def lookup(
        self, word: Str, source: Str | None = None, target: Str | None = None
    ) -> list[Candidate]:
        """The translations of a word or a term, best first. Empty if the lexicon lacks it."""
        found = self.find(word, source, target)
        return found[0].translations if found else []

    @checked
    def find(
        self, word: Str, source: Str | None = None, target: Str | None = None
    ) -> list[Listing]:
        """The word and the term with this form; or else all that are loosely spelt like it."""
        pair = self.direction(source, target)
        key = self.tokenizer(pair[0]).normalise(word)
        keys = [(WORDS, key), (TERMS, key)]
        if found := [listing for place in keys for listing in self._store.listings(pair, *place)]:
            return found
        loose = entry_key(word)
        keys = [
            (name, key)
            for name in (WORDS, TERMS)
            for key, forms in self._store.spellings(pair, name)
            if loose and loose in map(entry_key, [key, *forms])
        ]
        found = [listing for place in keys for listing in self._store.listings(pair, *place)]
        return sorted(found, key=lambda listing: search_key(listing.text) != search_key(word))

    @checked
    def sentences(
        self, text: Str, source: Str | None = None, target: Str | None = None
    ) -> list[SentencePair]:
        """The pairs whose source has this string: as whole words first, then inside words."""
        pairs = self._store.sentences(self.direction(source, target))
        return [pairs[n] for n in containing([pair.source for pair in pairs], text)]

    @checked
    def similar(self, word: Str, language: Str, count: Count = 5) -> list[str]:
        """The known words, or for a phrase the terms, that are spelt most like `word`."""
        from rapidfuzz import fuzz, process

        known = self._keys(language, TERMS if " " in search_key(word) else WORDS)
        found = process.extract(
            word, known, scorer=fuzz.ratio, processor=search_key, limit=count, score_cutoff=50
        )
        return [spelling for spelling, *_ in found]

    @checked
    def words(self, language: Str) -> list[str]:
        """Those that have a translation into any other language, sorted."""
        return self._keys(language, WORDS)

    @checked
    def entries(self, source: Str | None = None, target: Str | None = None) -> list[Listing]:
        """Every word with its translations, the commonest first; in format 1, by spelling."""
        return self._store.listings(self.direction(source, target), WORDS)

    @checked
    def terms(
        self, source: Str | None = None, target: Str | None = None, *, word: Str | None = None
    ) -> list[Listing]:
        """Terms, best first, with each way in which they were translated; or those with `word`."""
        return self._list(TERMS, self.direction(source, target), word)

    @checked
    def headwords(
        self, source: Str | None = None, target: Str | None = None, *, word: Str | None = None
    ) -> list[Listing]:
        """Groups of one word's forms, the commonest first; or only the group that has `word`."""
        return self._list(HEADWORDS, self.direction(source, target), word)

    @checked
    def suspects(self, source: Str | None = None, target: Str | None = None) -> list[Suspect]:
        """Every sentence pair with its score, those least like translations first."""
        self._require("suspect pairs")
        return self._store.suspects(self.direction(source, target))

    @checked
    def faulty_runs(self, source: Str | None = None, target: Str | None = None) -> list[FaultyRun]:
        """The stretches in which the two languages are out of step, or unrelated."""
        self._require("suspect pairs")
        pair = self.direction(source, target)
        runs = [FaultyRun(**run) for run in self.summary["pairs"]["-".join(sorted(pair))]["runs"]]
        sign = 1 if pair[0] < pair[1] else -1
        return [replace(run, offset=run.offset and sign * run.offset) for run in runs]

    def vectors(self, language: str) -> "Vectors":
        """Has `words`, and a `matrix` with a row for each."""
        from lexbridge.formats.vectors import read_vectors

        return read_vectors(self.folder / f"{self.code(language)}.vec")

    @checked
    def align(
        self,
        pairs: Iterable[Sequence[str] | Row],
        source: Str | None = None,
        target: Str | None = None,
        *,
        symmetrize: Str = POSTERIOR,
        encoder: Place | None = None,
        device: Device | None = None,
        tokenized: bool = False,
        cores: Count | None = None,
    ) -> Iterator[Alignment]:
        """Align each (source sentence, target sentence). With `tokenized`, only spaces split."""
        codes = self.direction(source, target)
        tokenizers = [self.tokenizer(code) for code in codes]
        if tokenized:
            tokenizers = [replace(tokenizer, name=SPACES) for tokenizer in tokenizers]
        check_files(self.folder, self.summary, [ALIGNER])
        return align_by_stored(
            self.folder / ALIGNER, tokenizers, pairs, symmetrize, cores, encoder, device
        )

    def tokenizer(self, code: str) -> Tokenizer:
        """The one that the folder was made with."""
        how, name = self.summary["languages"][code], tokenizer_file(code)
        model = self.folder / name if name in self.summary["files"] else b""
        fields = ("lowercase", "letters", "max_tokens", "rules")
        return Tokenizer(how["tokenizer"], code, model, **{key: how[key] for key in fields})

    @checked
    def direction(self, source: Str | None, target: Str | None) -> Pair:
        """Fill in what goes without saying: with two languages, the first to the second."""
        named = [code and self.code(code) for code in (source, target)]
        others = [code for code in self.languages if code not in named]
        if len(self.languages) > 2 and not all(named):
            raise LexbridgeError(f"Name both languages, from: {', '.join(self.languages)}.")
        one, other = (code or others.pop(0) for code in named)
        if one == other:
            raise LexbridgeError(f"Both languages are `{one}`.")
        if not self._has(one, other):
            raise LexbridgeError(
                f"{self.folder} has no lexicon of `{one}` and `{other}`, only of "
                f"{', '.join(self.summary['pairs'])}."
            )
        return one, other

    def partners(self, code: str) -> list[str]:
        """The languages that this one has a lexicon with."""
        return [other for other in self.languages if self._has(code, other)]

    def _list(self, name: str, pair: Pair, word: str | None) -> list[Listing]:
        self._require(name)
        if word is None:
            return self._store.listings(pair, name)
        return self._store.containing(pair, name, self.tokenizer(pair[0]).normalise(word))

    def _keys(self, language: str, name: str) -> list[str]:
        code = self.code(language)
        lists = (self._store.keys((code, other), name) for other in self.partners(code))
        return sorted(set().union(*lists))

    def _has(self, *codes: str) -> bool:
        return "-".join(sorted(codes)) in self.summary["pairs"]

    def code(self, code: str) -> str:
        """The folder's own name for a language."""
        found = matching_codes(code, self.languages) if isinstance(code, str) else []
        if len(found) != 1:
            raise LexbridgeError(f"{self.folder} has {', '.join(self.languages)}, not `{code}`.")
        return found[0]

    def _require(self, what: str) -> None:
        if self.has_only_words:
            raise LexbridgeError(
                f"{self.folder} is from an earlier lexbridge, and has no {what}. Run embed again "
                "to get them."
            )
