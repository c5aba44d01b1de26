"""A folder that `embed` wrote, opened for use. Looking up imports nothing heavy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import StrictStr as Str

from lexbridge.corpus.codes import matching_codes
from lexbridge.corpus.segments import Row
from lexbridge.corpus.tokenizers import SPACES, Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.manifest import LEXICON, MANIFEST, check_files, read_manifest
from lexbridge.lexicon.store import (
    ALIGNER,
    HEADWORDS,
    INDEX,
    TERMS,
    WORDS,
    Index,
    Pair,
    Suspect,
    tokenizer_file,
)
from lexbridge.pipelines import Place
from lexbridge.pipelines.align import Alignment, align_by_stored
from lexbridge.settings.base import Count, checked
from lexbridge.settings.corpus import Tokenizing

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
        self.summary = _upgraded(self.folder, read_manifest(self.folder, LEXICON))
        self.languages: list[str] = self.summary["order"]
        models = [
            name for name in map(tokenizer_file, self.languages) if name in self.summary["files"]
        ]
        check_files(self.folder, self.summary, [INDEX, *models])
        self._index = Index(self.folder / INDEX, self.summary["format"])

    @checked
    def lookup(
        self, word: Str, source: Str | None = None, target: Str | None = None
    ) -> list[Candidate]:
        """The translations of a word or a term, best first. Empty if the lexicon lacks it."""
        pair = self.direction(source, target)
        key = self.tokenizer(pair[0]).normalise(word)
        found = self._index.listings(pair, WORDS, key) or self._index.listings(pair, TERMS, key)
        if not found and "'" in key:  # a tokenizer may have kept a curly apostrophe
            found = self._index.listings(pair, WORDS, key.replace("'", "\u2019"))
        if not found:  # a term is also found with other hyphens and spaces
            bare = _unspaced(key)
            keys = [other for other in self._index.keys(pair, TERMS) if _unspaced(other) == bare]
            found = self._index.listings(pair, TERMS, keys[0]) if keys else []
        return found[0].translations if found else []

    @checked
    def similar(self, word: Str, language: Str, count: Count = 5) -> list[str]:
        """The known words, or for a phrase the terms, that are spelt most like `word`."""
        from rapidfuzz import fuzz, process

        pair = self._direction_from(language)
        key = self.tokenizer(pair[0]).normalise(word)
        known = self._index.keys(pair, TERMS if " " in key else WORDS)
        found = process.extract(key, known, scorer=fuzz.ratio, limit=count, score_cutoff=50)
        return [spelling for spelling, *_ in found]

    @checked
    def words(self, language: Str) -> list[str]:
        return self._index.keys(self._direction_from(language), WORDS)

    @checked
    def entries(self, source: Str | None = None, target: Str | None = None) -> list[Listing]:
        """Every word with its translations, the commonest first; in format 1, by spelling."""
        return self._index.listings(self.direction(source, target), WORDS)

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
        return self._index.suspects(self.direction(source, target))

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

        return read_vectors(self.folder / f"{self._code(language)}.vec")

    @checked
    def align(
        self,
        pairs: Iterable[Sequence[str] | Row],
        source: Str | None = None,
        target: Str | None = None,
        *,
        symmetrize: Str = "posterior",
        tokenized: bool = False,
        cores: Count | None = None,
    ) -> Iterator[Alignment]:
        """Align each (source sentence, target sentence). With `tokenized`, only spaces split."""
        codes = self.direction(source, target)
        tokenizers = [self.tokenizer(code) for code in codes]
        if tokenized:
            tokenizers = [replace(tokenizer, name=SPACES) for tokenizer in tokenizers]
        return align_by_stored(self._file(ALIGNER), tokenizers, pairs, symmetrize, cores)

    def tokenizer(self, code: str) -> Tokenizer:
        """The one that the folder was made with."""
        how, name = self.summary["languages"][code], tokenizer_file(code)
        model = self.folder / name if name in self.summary["files"] else b""
        fields = ("lowercase", "letters", "max_tokens", "rules")
        return Tokenizer(how["tokenizer"], code, model, **{key: how[key] for key in fields})

    @checked
    def direction(self, source: Str | None, target: Str | None) -> Pair:
        """Fill in what goes without saying: with two languages, the first to the second."""
        named = [code and self._code(code) for code in (source, target)]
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

    def _list(self, name: str, pair: Pair, word: str | None) -> list[Listing]:
        self._require(name)
        if word is None:
            return self._index.listings(pair, name)
        return self._index.containing(pair, name, self.tokenizer(pair[0]).normalise(word))

    def _direction_from(self, language: str) -> Pair:
        code = self._code(language)
        others = [other for other in self.languages if other != code]
        return self.direction(code, max(others, key=lambda other: self._has(code, other)))

    def _has(self, *codes: str) -> bool:
        return "-".join(sorted(codes)) in self.summary["pairs"]

    def _code(self, code: str) -> str:
        found = matching_codes(code, self.languages) if isinstance(code, str) else []
        if len(found) != 1:
            raise LexbridgeError(f"{self.folder} has {', '.join(self.languages)}, not `{code}`.")
        return found[0]

    def _require(self, what: str) -> None:
        if self.summary["format"] == 1:
            raise LexbridgeError(
                f"{self.folder} is from an earlier lexbridge, and has no {what}. Run embed again "
                "to get them."
            )

    def _file(self, name: str) -> Path:
        check_files(self.folder, self.summary, [name])
        return self.folder / name


def _unspaced(key: str) -> str:
    return key.replace("-", "").replace(" ", "")


def _upgraded(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """A manifest of any format, with today's keys."""
    try:
        summary.setdefault("order", list(summary["languages"]))
        for code in summary["order"]:
            language = summary["languages"][code]
            language.setdefault("rules", 1)
            Tokenizing(**{key: language[key] for key in Tokenizing.model_fields})
        whole = bool(summary["pairs"] and summary["files"])
    except (AttributeError, KeyError, TypeError, ValueError):
        whole = False
    if not whole:
        raise LexbridgeError(f"{folder} is damaged: {MANIFEST} is incomplete. Run embed again.")
    return summary
