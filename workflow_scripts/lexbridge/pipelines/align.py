"""Word links for a user's text: learned from the text itself, or by a stored aligner.

Importing this loads nothing heavy.
"""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from pydantic import StrictBool, StrictStr

from lexbridge import progress
from lexbridge.alignment import MEAN, POSTERIOR, SYMMETRIZATIONS
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Row, Tally
from lexbridge.corpus.text import needs_segmenting
from lexbridge.corpus.tokenizers import SPACES, Tokenizer, suited_tokenizer
from lexbridge.errors import LexbridgeError, choices, some
from lexbridge.formats.sources import clean
from lexbridge.pipelines import Device, Place, Texts, as_paths
from lexbridge.settings.base import Count, checked
from lexbridge.settings.corpus import NEED_A_MODEL, Tokenizing
from lexbridge.settings.methods import Compute

if TYPE_CHECKING:
    from lexbridge.alignment.bitext import Bitext
    from lexbridge.alignment.decoding import Alignments
    from lexbridge.alignment.encoder import Encoder
    from lexbridge.corpus.markup import Span
    from lexbridge.formats.sources import Source

log = logging.getLogger(__name__)

UNNAMED = ("source", "target")  # the codes of a text that doesn't name its languages

_DEFAULTS: dict[str, Any] = {"language_defaults": {"tokenizer": "words", "max_tokens": 1000}}
_PAIRS_AT_ONCE = 20_000  # by a stored aligner


@dataclass
class Alignment:
    """One sentence pair, with its tokens and their links."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]  # places in `source` and `target`, from 0
    probabilities: list[float]  # of `links`
    score: float | None  # from 0 to 1: how much of the pair is linked; None if it wasn't aligned
    ref: str
    source_text: str  # as it was given
    target_text: str
    tokenizers: InitVar[Sequence[Tokenizer]] = ()

    def __post_init__(self, tokenizers: Sequence[Tokenizer]) -> None:
        self._tokenizers = tokenizers

    @cached_property
    def source_offsets(self) -> list["Span"]:
        """Each token's start and end in `source_text`, in characters."""
        return self._tokenizers[0].spans(self.source_text, self.source)

    @cached_property
    def target_offsets(self) -> list["Span"]:
        return self._tokenizers[1].spans(self.target_text, self.target)


@checked
def align(
    text: Texts | Iterable[object],
    *,
    known: Place | Sequence[Place] = (),
    symmetrize: StrictStr = POSTERIOR,
    encoder: Place | None = None,
    device: Device | None = None,
    tokenized: StrictBool | None = None,
    columns: Mapping[StrictStr, str | int] | None = None,
    sheet: StrictStr | None = None,
    encoding: StrictStr | None = None,
    config: Place | None = None,
    cores: Count | None = None,
) -> Iterator[Alignment]:
    """Learn from a parallel text, and align it: files as `embed` takes them, or pairs of strings.

    With `tokenized`, only spaces and tabs split. That is the default for a text that doesn't name
    its languages. `encoder` is a Hugging Face folder or name, whose links are joined with ours.
    """
    from lexbridge.alignment.aligner import Aligner
    from lexbridge.formats.texts import locate
    from lexbridge.pipelines.configuration import command_config, usable_cores

    _check_options(symmetrize, encoder, device)
    defaults = _DEFAULTS | {"compute": {"threads": usable_cores()}}
    settings = command_config(defaults, None if config is None else Path(config), cores, device)
    if _names_files(text):
        sources = locate(text, columns, sheet, encoding, unnamed=UNNAMED)
        codes, rows = list(sources), read_pairs(sources)
    else:
        codes, rows = list(UNNAMED), list(_as_rows(text))  # type: ignore[arg-type]
    if tokenized is None:
        tokenized = set(codes) == set(UNNAMED)
    texts = {code: [row.texts[side] for row in rows] for side, code in enumerate(codes)}
    tokenizers = [
        _tokenizer(code, texts[code], texts[other], settings.language_defaults, tokenized)
        for code, other in (codes, codes[::-1])
    ]
    accepted, rejected = _known_pairs(known, texts, tokenizers, encoding)
    whole, usable = encode_rows(rows, tokenizers, faulty=_faulty(rows, codes))
    threads = _threads(settings.compute.threads)
    model = _open_encoder(encoder, settings.compute.changed(threads=threads))
    encoded = _encoder_links(model, rows, tokenizers, usable)
    aligner = Aligner.train(usable, settings.aligner, accepted, rejected, threads)
    links = aligner.align(usable, symmetrize, threads, encoded=encoded)
    # The aligner's own scores leave each pair's links out, so that no pair vouches for itself.
    return _alignments(rows, tokenizers, whole, links._replace(scores=aligner.scores))


def align_by_stored(
    path: Path,
    tokenizers: Sequence[Tokenizer],
    pairs: Iterable[object],
    symmetrize: str,
    cores: int | None,
    encoder: Place | None,
    device: Device | None,
) -> Iterator[Alignment]:
    """Align with the aligner in the file, a part of `pairs` at a time."""
    from lexbridge.alignment.aligner import load_aligner
    from lexbridge.pipelines.configuration import command_config

    _check_options(symmetrize, encoder, device)
    aligner = load_aligner(path, (tokenizers[0].language, tokenizers[1].language))
    stream, threads = _as_rows(pairs), _threads(cores)
    model = None
    if encoder is not None:
        model = _open_encoder(encoder, command_config({}, None, threads, device).compute)

    def aligned() -> Iterator[Alignment]:
        while rows := list(islice(stream, _PAIRS_AT_ONCE)):
            whole, usable = encode_rows(rows, tokenizers, aligner.words)
            encoded = _encoder_links(model, rows, tokenizers, usable)
            links = aligner.align(usable, symmetrize, threads, encoded=encoded)
            yield from _alignments(rows, tokenizers, whole, links)

    return aligned()


def read_pairs(sources: Mapping[str, "Source"]) -> list[Row]:
    """Every row, as it is written. All is read, so that a fault shows before any output."""
    from lexbridge.pipelines.pairing import read_parallel

    if len(sources) != 2:
        raise LexbridgeError(
            f"align takes two languages, not {len(sources)}: {', '.join(sources)}. Name two with "
            "--column."
        )
    tally = Tally()
    rows = list(read_parallel(sources, tally, as_written=True))
    for warning in tally.warnings:
        log.warning("%s", warning)
    return rows


def _names_files(text: object) -> TypeGuard[Texts]:
    texts = text if isinstance(text, Sequence) and not isinstance(text, str) else [text]
    return bool(texts) and all(isinstance(one, str | PathLike | Mapping) for one in texts)


def _faulty(rows: Sequence[Row], codes: Sequence[str]) -> list[int]:
    """The numbers of the rows in faulty stretches, which are not learnt from and get no links."""
    from lexbridge.alignment.screening import Faults, sound_pairs

    filled = [n for n, row in enumerate(rows) if all(map(str.strip, row.texts))]
    faults = Faults()
    sound = sound_pairs((rows[n] for n in filled), codes, faults, repair=False)
    faulty = [n for n, row in zip(filled, sound, strict=True) if not all(row.texts)]
    if warning := faults.warning(codes):
        log.warning("%s They have no links.", warning)
    return faulty


def _check_options(symmetrize: str, encoder: Place | None, device: str | None) -> None:
    if symmetrize not in SYMMETRIZATIONS:
        raise LexbridgeError(
            f"There is no symmetrisation `{symmetrize}`. {choices(symmetrize, SYMMETRIZATIONS)}"
        )
    if encoder is None:
        if device == "cuda":
            raise LexbridgeError("Only an encoder runs on a GPU. Name one, or use the CPU.")
    elif symmetrize not in (POSTERIOR, MEAN):
        raise LexbridgeError(f"An encoder joins `{POSTERIOR}` or `{MEAN}`, and not `{symmetrize}`.")
    elif not find_spec("transformers"):
        raise LexbridgeError("To align with an encoder, install lexbridge's extra `pretrained`.")


def _open_encoder(name: Place | None, compute: Compute) -> "Encoder | None":
    if name is None:
        return None
    from lexbridge.alignment.encoder import Encoder

    return Encoder(fspath(name), compute)


def _encoder_links(
    encoder: "Encoder | None", rows: Sequence[Row], tokenizers: Sequence[Tokenizer], text: "Bitext"
) -> "Alignments | None":
    if encoder is None:
        return None

    def cased(side: int) -> Iterator[list[str]]:
        for row, tokens in zip(rows, text.tokens(side), strict=True):
            sentence = row.texts[side]
            spans = tokenizers[side].spans(sentence, tokens) if tokens else []
            written = (sentence[start:end] for start, end in spans)
            yield [w if w.lower() == t else t for w, t in zip(written, tokens, strict=True)]

    with progress.titled("Encoding the sentences"):
        return encoder.links(list(zip(cased(0), cased(1), strict=True)))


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


def _tokenizer(
    code: str,
    sentences: Sequence[str],
    translations: Sequence[str],
    settings: Tokenizing,
    tokenized: bool,
) -> Tokenizer:
    tokenizer = Tokenizer.of("" if code in UNNAMED else code, settings)
    if tokenized:
        if needs_segmenting(sentences):
            log.warning(
                "The %s text has no spaces between its words. Add --raw to have them found.", code
            )
        return replace(tokenizer, name=SPACES)
    if tokenizer.name in NEED_A_MODEL:
        raise LexbridgeError(f"align has no `{tokenizer.name}` model. Tokenize the text first.")
    tokenizer = replace(tokenizer, name=suited_tokenizer(tokenizer.name, sentences))
    return tokenizer.learn(list(map(clean, sentences)), list(map(clean, translations)))


def _known_pairs(
    known: Place | Sequence[Place],
    texts: Mapping[str, Sequence[str]],
    tokenizers: Sequence[Tokenizer],
    encoding: str | None,
) -> tuple[list[Pair], list[Pair]]:
    if not known:
        return [], []
    from lexbridge.lexicon.intake import read_known
    from lexbridge.lexicon.review import word_pairs

    first, second = texts
    decisions = read_known(as_paths(known), texts, encoding)
    return word_pairs(decisions, (first, second), tokenizers)


def encode_rows(
    rows: Sequence[Row],
    tokenizers: Sequence[Tokenizer],
    words: Sequence[Sequence[str]] = ((), ()),
    faulty: Sequence[int] = (),
    context: int = 0,
) -> tuple["Bitext", "Bitext"]:
    """All the rows; and the same, but empty where a pair is faulty or too long to align.

    No warning names one of the first `context` rows, which the user didn't ask about.
    """
    from lexbridge.alignment.bitext import Bitext

    def tokens(side: int) -> Iterator[list[str]]:
        tokenizer, sentences = tokenizers[side], (row.texts[side] for row in rows)
        return map(tokenizer, sentences if tokenizer.name == SPACES else map(clean, sentences))

    text = Bitext.encode(map(tokens, (0, 1)), words)
    limit = max(tokenizer.max_tokens or 0 for tokenizer in tokenizers)
    unwanted = (text.sides[0].lengths > limit) | (text.sides[1].lengths > limit)
    if refs := [rows[row].ref for row in unwanted.nonzero()[0].tolist() if row >= context]:
        log.warning("No links for pairs of over %d tokens: %s.", limit, some(refs, 5))
    unwanted[list(faulty)] = True
    return text, text.without(unwanted)


def _alignments(
    rows: Sequence[Row], tokenizers: Sequence[Tokenizer], text: "Bitext", found: "Alignments"
) -> Iterator[Alignment]:
    for row, source, target, links, score in zip(
        rows, text.tokens(0), text.tokens(1), found.slices(), found.scores.tolist(), strict=True
    ):
        yield Alignment(
            source,
            target,
            links=list(zip(found.first[links].tolist(), found.second[links].tolist(), strict=True)),
            probabilities=found.probabilities[links].tolist(),
            score=None if math.isnan(score) else score,
            ref=row.ref,
            source_text=row.texts[0],
            target_text=row.texts[1],
            tokenizers=tokenizers,
        )
