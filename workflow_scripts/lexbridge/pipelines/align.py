"""Word links for a user's text: learned from the text itself, or by a stored aligner.

Importing this loads nothing heavy.
"""

import logging
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from pydantic import StrictBool, StrictStr

from lexbridge.alignment.symmetrize import POSTERIOR, SYMMETRIZATIONS
from lexbridge.corpus.segments import Row, Tally
from lexbridge.corpus.text import needs_segmenting, normalise
from lexbridge.corpus.tokenizers import NEED_A_MODEL, Tokenizer, learn_model, make_tokenizer
from lexbridge.errors import LexbridgeError, choices
from lexbridge.formats.sources import clean
from lexbridge.pipelines import Place, Texts
from lexbridge.settings.base import Count, checked
from lexbridge.settings.corpus import Tokenizing

if TYPE_CHECKING:
    from lexbridge.alignment.decoding import Alignments
    from lexbridge.alignment.spelling import Spellings
    from lexbridge.corpus.sentences import Sentences
    from lexbridge.formats.sources import Source

log = logging.getLogger(__name__)

UNNAMED = ("source", "target")  # the codes of a text that doesn't name its languages

_OUR_SETTINGS = {"language_defaults": {"tokenizer": "words", "max_tokens": 1000}}
_PAIRS_AT_ONCE = 20_000  # by a stored aligner
_SAMPLE = 2000  # sentences from which a tokenizer is chosen
_SPACED_TOKEN = re.compile(r"[^ \t\r\n]+")

Span = tuple[int, int]


class Splitter(NamedTuple):
    """How one language's sentences become tokens."""

    code: str
    tokenizer: Tokenizer | None  # None: only spaces and tabs split
    normalise: Callable[[str], str]

    def split(self, sentence: str) -> list[str]:
        if self.tokenizer:
            return self.tokenizer(clean(sentence))
        # Of all white space, only the ASCII space is printable. Then `split` is right, and faster.
        return sentence.split() if sentence.isprintable() else _SPACED_TOKEN.findall(sentence)

    def spell(self, token: str) -> str:
        """A token of `split`, as an aligner knows it."""
        if self.tokenizer:
            return token
        word = self.normalise(token)
        return word if word and " " not in word else token

    def tokens(self, sentence: str) -> list[str]:
        return list(map(self.spell, self.split(sentence)))

    def offsets(self, sentence: str, tokens: Sequence[str]) -> list[Span]:
        from lexbridge.corpus.spans import token_spans

        if self.tokenizer:
            return token_spans(sentence, tokens, self.code)
        return [token.span() for token in _SPACED_TOKEN.finditer(sentence)]


class _Links(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]  # places in `source` and `target`, from 0


class Alignment(_Links):
    """One sentence pair. As a tuple it is `source`, `target` and `links`."""

    ref: str
    probabilities: list[float]  # of `links`
    score: float | None  # from 0 to 1: how much of the pair is linked; None if it wasn't aligned
    source_text: str  # as it was given
    target_text: str
    _splitters: Sequence[Splitter]

    @cached_property
    def source_offsets(self) -> list[Span]:
        """Each token's start and end in `source_text`, in characters."""
        return self._splitters[0].offsets(self.source_text, self.source)

    @cached_property
    def target_offsets(self) -> list[Span]:
        return self._splitters[1].offsets(self.target_text, self.target)

    def __getstate__(self) -> dict[str, object]:
        """Tokenizers can't be pickled, so their work is done first."""
        offsets = {"source_offsets": self.source_offsets, "target_offsets": self.target_offsets}
        return vars(self) | offsets | {"_splitters": ()}


@checked
def align(
    text: Texts | Iterable[object],
    *,
    known: Place | Sequence[Place] = (),
    symmetrize: StrictStr = POSTERIOR,
    tokenized: StrictBool | None = None,
    columns: Mapping[StrictStr, str | int] | None = None,
    sheet: StrictStr | None = None,
    encoding: StrictStr | None = None,
    config: Place | None = None,
    cores: Count | None = None,
) -> Iterator[Alignment]:
    """Learn from a parallel text, and align it: files as `embed` takes them, or pairs of strings.

    With `tokenized`, only spaces and tabs split. That is the default for a text that doesn't name
    its languages.
    """
    from lexbridge.alignment.aligner import learn_links
    from lexbridge.formats.texts import locate
    from lexbridge.pipelines.configuration import command_config

    _check_symmetrization(symmetrize)
    settings = command_config(_OUR_SETTINGS, None if config is None else Path(config), None)
    if _names_files(text):
        sources = locate(text, columns, sheet, encoding, unnamed=UNNAMED)
        codes, rows = list(sources), read_pairs(sources)
    else:
        codes, rows = list(UNNAMED), list(_as_rows(text))  # type: ignore[arg-type]
    if tokenized is None:
        tokenized = set(codes) == set(UNNAMED)
    texts = {code: [row.texts[side] for row in rows] for side, code in enumerate(codes)}
    splitters = [
        _splitter(code, texts[code], texts[other], settings.language_defaults, tokenized)
        for code, other in (codes, codes[::-1])
    ]
    accepted, rejected = _known_pairs(known, texts, splitters, encoding)
    limit = settings.language_defaults.max_tokens
    encoded = _encode(rows, splitters, ((), ()), limit, _faulty(rows, codes))
    _, found = learn_links(
        encoded.fitting,
        encoded.spellings,
        settings.aligner,
        symmetrize,
        known=accepted,
        rejected=rejected,
        threads=_threads(cores),
    )
    return _alignments(rows, splitters, encoded, found)


def align_by_stored(
    path: Path,
    splitters: Sequence[Splitter],
    pairs: Iterable[object],
    symmetrize: str,
    most_tokens: int,
    cores: int | None,
) -> Iterator[Alignment]:
    """Align with the aligner in the file, a part of `pairs` at a time."""
    from lexbridge.alignment.aligner import find_links
    from lexbridge.alignment.storage import load_aligner

    _check_symmetrization(symmetrize)
    aligner, words = load_aligner(path, (splitters[0].code, splitters[1].code))
    stream, threads = _as_rows(pairs), _threads(cores)

    def aligned() -> Iterator[Alignment]:
        while rows := list(islice(stream, _PAIRS_AT_ONCE)):
            encoded = _encode(rows, splitters, words, most_tokens)
            found = find_links(aligner, encoded.fitting, encoded.spellings, symmetrize, threads)
            yield from _alignments(rows, splitters, encoded, found)

    return aligned()


def read_pairs(sources: Mapping[str, "Source"]) -> list[Row]:
    """Every row, as it is written. All is read, so that a fault shows before any output."""
    from lexbridge.formats.parallel import read_rows

    if len(sources) != 2:
        raise LexbridgeError(
            f"align takes two languages, not {len(sources)}: {', '.join(sources)}. Name two with "
            "--column."
        )
    tally = Tally()
    rows = list(read_rows(sources, tally, verbatim=True))
    for warning in tally.warnings:
        log.warning("%s", warning)
    return rows


def _names_files(text: object) -> TypeGuard[Texts]:
    texts = text if isinstance(text, Sequence) and not isinstance(text, str) else [text]
    return bool(texts) and all(isinstance(one, str | PathLike | Mapping) for one in texts)


def _faulty(rows: Sequence[Row], codes: Sequence[str]) -> list[int]:
    """The numbers of the rows in faulty stretches, which are not learnt from and get no links."""
    from lexbridge.alignment.faults import Faults, sound_pairs

    filled = [n for n, row in enumerate(rows) if all(map(str.strip, row.texts))]
    faults = Faults()
    sound = sound_pairs((rows[n] for n in filled), codes, faults, repair=False)
    faulty = [n for n, row in zip(filled, sound, strict=True) if not all(row.texts)]
    if warning := faults.warning(codes):
        log.warning("%s They have no links.", warning)
    return faulty


def _check_symmetrization(name: str) -> None:
    if name not in SYMMETRIZATIONS:
        raise LexbridgeError(
            f"There is no symmetrisation `{name}`. {choices(name, SYMMETRIZATIONS)}"
        )


def _threads(cores: int | None) -> int:
    from lexbridge.pipelines.configuration import usable_cores

    return min(cores or usable_cores(), usable_cores())


def _as_rows(pairs: Iterable[object]) -> Iterator[Row]:
    for number, pair in enumerate(pairs, 1):
        if isinstance(pair, Row):
            yield pair
            continue
        texts: tuple[str, ...] = ()
        if isinstance(pair, Iterable) and not isinstance(pair, str | Mapping):
            texts = tuple(pair)
        if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
            raise LexbridgeError(f"Pair {number} is not two sentences as strings: {pair!r:.80}")
        yield Row(str(number), texts)


def _splitter(
    code: str,
    sentences: Sequence[str],
    translations: Sequence[str],
    settings: Tokenizing,
    tokenized: bool,
) -> Splitter:
    language = "" if code in UNNAMED else code
    spell = partial(normalise, language=language, lowercase=settings.lowercase)
    unspaced = needs_segmenting(islice(filter(None, sentences), _SAMPLE))
    if tokenized:
        if unspaced:
            log.warning(
                "The %s text has no spaces between its words. Add --raw to have them found.", code
            )
        return Splitter(code, None, spell)
    if settings.tokenizer in NEED_A_MODEL:
        raise LexbridgeError(f"align has no `{settings.tokenizer}` model. Tokenize the text first.")
    name = "learned" if unspaced else settings.tokenizer
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "tokenizer"
        texts = list(map(clean, sentences)), list(map(clean, translations))
        model.write_bytes(learn_model(name, language, *texts, settings.letters))
        tokenizer = make_tokenizer(
            name, language, model, lowercase=settings.lowercase, letters=settings.letters
        )
    return Splitter(code, tokenizer, spell)


def _known_pairs(
    known: Place | Sequence[Place],
    texts: Mapping[str, Sequence[str]],
    splitters: Sequence[Splitter],
    encoding: str | None,
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    if not known:
        return [], []
    from lexbridge.lexicon.corrections import read_known, word_pairs

    paths = [Path(known)] if isinstance(known, str | PathLike) else list(map(Path, known))
    first, second = texts
    tokenizers = [splitter.tokens for splitter in splitters]
    return word_pairs(read_known(paths, texts, encoding), (first, second), tokenizers)


class _Encoded(NamedTuple):
    sides: list["Sentences"]
    fitting: list["Sentences"]  # the same, but empty for pairs that are faulty or too long to align
    spellings: list["Spellings"]


def _encode(
    rows: Sequence[Row],
    splitters: Sequence[Splitter],
    words: Sequence[Sequence[str]],
    limit: int,
    faulty: Sequence[int] = (),
) -> _Encoded:
    """Number the tokens. Each language's `words` come first."""
    from lexbridge.alignment.encoding import encode, without_pairs

    sides, spellings = [], []
    for side, splitter in enumerate(splitters):
        sentences = (splitter.split(row.texts[side]) for row in rows)
        ids, vocabulary = encode(sentences, words[side], splitter.spell)
        sides.append(ids)
        spellings.append(vocabulary)
    too_long = (sides[0].lengths > limit) | (sides[1].lengths > limit)
    if refs := [rows[row].ref for row in too_long.nonzero()[0].tolist()]:
        more = f" and {len(refs) - 5:,} more" if len(refs) > 5 else ""
        log.warning("No links for pairs of over %d tokens: %s%s.", limit, ", ".join(refs[:5]), more)
    unwanted = too_long.copy()
    unwanted[list(faulty)] = True
    return _Encoded(sides, without_pairs(sides, unwanted), spellings)


def _alignments(
    rows: Sequence[Row], splitters: Sequence[Splitter], text: _Encoded, found: "Alignments"
) -> Iterator[Alignment]:
    from lexbridge.alignment.encoding import decoded

    sources, targets = map(decoded, text.sides, text.spellings)
    scores = found.scores.tolist()
    for row, source, target, links, score in zip(
        rows, sources, targets, found.slices(), scores, strict=True
    ):
        places = zip(found.first[links].tolist(), found.second[links].tolist(), strict=True)
        alignment = Alignment(source, target, list(places))
        alignment.ref, alignment._splitters = row.ref, splitters
        alignment.source_text, alignment.target_text = row.texts
        alignment.probabilities = found.probabilities[links].tolist()
        alignment.score = None if math.isnan(score) else score
        yield alignment
