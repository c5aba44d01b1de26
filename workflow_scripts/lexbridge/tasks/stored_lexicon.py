"""A folder that `embed` wrote, opened for use. Looking up imports nothing heavy."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge.corpus.codes import matching_codes
from lexbridge.corpus.normalising import normalise
from lexbridge.corpus.tokenizers import make_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import LEXICON, read_manifest
from lexbridge.formats.reading import clean
from lexbridge.lexicon import index
from lexbridge.lexicon.folder import ALIGNER, INDEX, tokenizer_file
from lexbridge.tasks import Place
from lexbridge.tasks.align import Alignment, Splitter, align_by_stored

if TYPE_CHECKING:
    from lexbridge.formats.word2vec import Vectors

log = logging.getLogger(__name__)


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
        cores: int | None = None,
    ) -> Iterator[Alignment]:
        """Align each (source sentence, target sentence). With `tokenized`, only spaces split."""
        codes = self.direction(source, target)
        splitters = [self._splitter(code, tokenized) for code in codes]
        limit = max(self.summary["languages"][code]["max_tokens"] for code in codes)
        return align_by_stored(self.folder / ALIGNER, splitters, pairs, symmetrize, limit, cores)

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

    def _splitter(self, code: str, tokenized: bool) -> Splitter:
        entry, model = self.summary["languages"][code], self.folder / tokenizer_file(code)
        how = {"lowercase": entry["lowercase"], "rules": entry.get("rules", 1)}
        spell = partial(normalise, language=code, **how)
        if tokenized:
            return Splitter(code, None, spell)
        name = entry["tokenizer"]
        if name == "learned" and model.name not in self.summary["files"]:
            name = "words"  # the text had nothing to segment
        return Splitter(
            code, make_tokenizer(name, code, model, letters=entry["letters"], **how), spell
        )
