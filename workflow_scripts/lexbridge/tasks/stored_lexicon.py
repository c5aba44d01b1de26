"""A folder that `embed` wrote, opened for use. Looking up imports nothing heavy."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lexbridge.corpus.codes import matching_codes
from lexbridge.corpus.tokenizers import Tokenizer, make_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import LEXICON, read_manifest
from lexbridge.formats.reading import clean
from lexbridge.lexicon import index
from lexbridge.lexicon.folder import ALIGNER, INDEX, tokenizer_file
from lexbridge.tasks import Place

if TYPE_CHECKING:
    from lexbridge.formats.word2vec import Vectors

log = logging.getLogger(__name__)

_PAIRS_AT_ONCE = 10_000


class Alignment(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]  # places in `source` and `target`, from 0


class Lexicon:
    def __init__(self, folder: Place) -> None:
        self.folder = Path(folder)
        self.summary: dict[str, Any] = read_manifest(self.folder, LEXICON)
        self.languages: list[str] = self.summary.get("order") or list(self.summary["languages"])

    def lookup(
        self, word: str, source: str | None = None, target: str | None = None
    ) -> list[index.Candidate]:
        """The word's translations, best first. Empty if the corpus lacks the word."""
        pair = self.direction(source, target)
        for form in self._forms(word, pair[0]):
            if found := index.candidates(self.folder / INDEX, pair, form):
                return found
        return []

    def similar(self, word: str, language: str, count: int = 5) -> list[str]:
        """The known words that are spelt most like `word`."""
        from rapidfuzz import fuzz, process

        form = self._forms(word, self._code(language))[0]
        found = process.extract(
            form, self.words(language), scorer=fuzz.ratio, limit=count, score_cutoff=50
        )
        return [own for own, *_ in found]

    def words(self, language: str) -> list[str]:
        code = self._code(language)
        other = next(own for own in self.languages if own != code)
        return index.headwords(self.folder / INDEX, (code, other))

    def vectors(self, language: str) -> "Vectors":
        """Has `words`, and a `matrix` with a row for each."""
        from lexbridge.formats.word2vec import read_vectors

        return read_vectors(self.folder / f"{self._code(language)}.vec")

    def align(
        self,
        pairs: Iterable[Sequence[str]],
        source: str | None = None,
        target: str | None = None,
        *,
        symmetrize: str = "posterior",
        tokenized: bool = False,
    ) -> Iterator[Alignment]:
        """Align each (source sentence, target sentence). With `tokenized`, only spaces split."""
        from lexbridge.alignment.aligner import align_tokens
        from lexbridge.lexicon.storage import load_aligner

        codes = self.direction(source, target)
        aligner, words = load_aligner(self.folder / ALIGNER, codes)
        splitters = [self._tokenizer(code, tokenized) for code in codes]
        limit = max(self.summary["languages"][code]["max_tokens"] for code in codes)
        numbered = enumerate(pairs, 1)
        while group := list(islice(numbered, _PAIRS_AT_ONCE)):
            tokens = [
                [s(clean(t)) for s, t in zip(splitters, pair, strict=True)] for _, pair in group
            ]
            fitting = [pair if max(map(len, pair)) <= limit else ("", "") for pair in tokens]
            found = align_tokens(aligner, words, fitting, symmetrize)
            for (number, _), pair, links in zip(group, tokens, found, strict=True):
                if max(map(len, pair)) > limit:
                    log.warning("pair %d has over %d tokens, and gets no links", number, limit)
                yield Alignment(pair[0], pair[1], sorted(links))

    def direction(self, source: str | None, target: str | None) -> tuple[str, str]:
        """Fill in what goes without saying: with two languages, the first to the second."""
        named = [code and self._code(code) for code in (source, target)]
        others = [code for code in self.languages if code not in named]
        if len(self.languages) > 2 and not all(named):
            raise LexbridgeError(f"Name both languages, from: {', '.join(self.languages)}.")
        one, other = (code or others.pop(0) for code in named)
        if one == other:
            raise LexbridgeError(f"Both languages are `{one}`.")
        return one, other

    def _code(self, code: str) -> str:
        if len(found := matching_codes(code, self.languages)) != 1:
            raise LexbridgeError(f"{self.folder} has {', '.join(self.languages)}, not `{code}`.")
        return found[0]

    def _forms(self, word: str, code: str) -> list[str]:
        word = clean(word).lower() if self.summary["languages"][code]["lowercase"] else clean(word)
        return [word.replace("\u2019", "'"), word]

    def _tokenizer(self, code: str, tokenized: bool) -> Tokenizer:
        own, model = self.summary["languages"][code], self.folder / tokenizer_file(code)
        name = "none" if tokenized else own["tokenizer"]
        if name == "learned" and model.name not in self.summary["files"]:
            name = "words"  # the text had nothing to segment
        return make_tokenizer(name, code, model, lowercase=own["lowercase"], letters=own["letters"])
