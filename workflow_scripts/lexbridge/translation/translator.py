"""Translating raw sentences by CTranslate2's copy of a model of either kind, and scoring that."""

import json
import logging
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.corpus.text import UNSPACED, close_gaps
from lexbridge.corpus.tokenizers import WORD_START
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.translation import Scorer, term_recall
from lexbridge.formats.sources import clean
from lexbridge.translation.direction import with_prefix
from lexbridge.translation.engine import Engine
from lexbridge.translation.folder import (
    HUGGINGFACE,
    MARIAN_START,
    POSITIONS,
    RESERVED_NAMES,
    SIDES,
    WEIGHTS,
    check_tables,
    is_pretrained,
    open_folder,
    spelling,
)
from lexbridge.translation.names import Names
from lexbridge.translation.pretrained_tokenizer import token_ids
from lexbridge.translation.units import Units, WordTokenizer

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 512
_LENGTH_STEP = 8  # tokens; sentences are searched in groups whose lengths differ by less

_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\S)+")
# Where a long line is cut: after a sentence, or else between words, or else anywhere.
_CUTS = [re.compile(r"(?<=[.!?])\s|(?<=[。！？])."), re.compile(r"\s"), re.compile(r"(?<=.).")]
_SHORTEST_LOOP = 3  # tokens
_GLANCE = 4  # tokens
UNKNOWN = RESERVED_NAMES[0]


class Query(NamedTuple):
    source: str  # each of its lines is translated by itself
    prefix: str = ""  # the translation begins so
    banned: tuple[str, ...] = ()  # words that it must not have
    may_repeat: bool = True


class Hypothesis(NamedTuple):
    text: str  # with UNKNOWN where the model wrote that
    log_probability: float  # the mean of its tokens'


def open_translator(
    folder: Path, *, threads: int = 1, device: str = "cpu", **overrides: Any
) -> "Translator":
    """`overrides` replace the folder's `decoding` settings or `prefix`, unless they are None."""
    overrides = {name: value for name, value in overrides.items() if value is not None}
    manifest = open_folder(folder)
    kind: type[Translator] = TransformerTranslator
    if is_pretrained(manifest):
        kind = PretrainedTranslator
    elif "prefix" in overrides and not manifest["imported_from"]:
        raise LexbridgeError(f"{folder} takes no prefix. Only published models do.")
    try:
        return kind(
            folder, manifest, manifest["decoding"] | overrides, Engine(folder, threads, device)
        )
    except (OSError, ValueError, RuntimeError, KeyError) as error:
        raise LexbridgeError(f"{folder} is not a whole model folder: {error}") from error


class Translator(ABC):
    """A model folder, ready to translate. A `side` is 0 for the source and 1 for the target."""

    target_tokenizer: WordTokenizer | None = None  # only our Transformer has one
    _forced: Sequence[str] = ()  # the tokens that begin every output

    def __init__(
        self, folder: Path, manifest: dict[str, Any], decoding: dict[str, Any], engine: Any
    ) -> None:
        self.languages: list[str] = manifest["languages"]
        self._decoding, self._engine = decoding, engine
        weights = folder / HUGGINGFACE if is_pretrained(manifest) else folder
        self.names = Names.load(weights, self.languages)
        self._open(folder, manifest)

    @property
    def gpu_problem(self) -> str:
        """Why it runs on the CPU, though it was to use a GPU."""
        return self._engine.problem

    def translate(self, lines: Iterable[str]) -> Iterator[str]:
        """One line for each line. An empty one stays empty, and a long one is taken in parts."""
        numbered = enumerate(lines, 1)
        while group := list(islice(numbered, _LINES_AT_ONCE)):
            sources = [self._line_parts(number, line) for number, line in group]
            found = iter(self._search([(part, Query("")) for parts in sources for part in parts]))
            for parts in sources:
                yield self._join([next(found).hypotheses[0] for _ in parts])

    def search(self, queries: Sequence[Query]) -> list[list[Hypothesis]]:
        """Each query's hypotheses, best first. One that is taken in parts has only one."""
        sources = [
            [
                (part, query)
                for line in query.source.split("\n")
                for part in self._parts(clean(line))
            ]
            for query in queries
        ]
        found = iter(self._search([part for parts in sources for part in parts]))
        hypotheses = []
        for parts in sources:
            results = [next(found) for _ in parts]
            count = len(results[0].hypotheses) if len(parts) == 1 else 1
            hypotheses.append([self._hypothesis(results, rank) for rank in range(count)])
        return hypotheses

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """The log probability of each of a translation's `target_tokens`, and then of its end.

        The list is empty if either side is too long to be taken whole.
        """
        sources, targets, limit = {}, {}, self._longest_output(POSITIONS)
        for number, (source, target) in enumerate(pairs):
            parts, tokens = self._parts(clean(source) or "."), self.target_tokens(target)
            if len(parts) == 1 and len(tokens) + len(self._forced) < limit:
                sources[number], targets[number] = parts[0], [*self._forced, *tokens]
        results = self._engine.score_batch(
            list(sources.values()), list(targets.values()), max_batch_size=32
        )
        found = {n: r.log_probs[len(self._forced) :] for n, r in zip(sources, results, strict=True)}
        return [found.get(number, []) for number in range(len(pairs))]

    def continuations(self, query: Query, count: int) -> list[str]:
        """The query's prefix, with each of the likeliest ways to go on for a few tokens."""
        beginning = self._beginning(query)
        (result,) = self._engine.translate_batch(
            self._parts(clean(query.source))[:1],
            target_prefix=[beginning] if beginning else None,
            beam_size=1,
            return_alternatives=True,
            num_hypotheses=count,
            max_decoding_length=len(beginning) + _GLANCE,
        )
        return [self._join([tokens]) for tokens in result.hypotheses]

    @property
    def reads_words(self) -> bool:
        """Whether its units are whole words, so that it can't spell even a plain new one."""
        return False

    def new_words(self, side: int, sentence: str) -> list[str]:
        """The words that the vocabulary lacks as wholes."""
        words = (word for word in self.words(side, sentence) if any(map(str.isalpha, word)))
        return [word for word in words if len(self.spell(side, word) or ()) != 1]

    @abstractmethod
    def words(self, side: int, sentence: str) -> list[str]: ...

    @abstractmethod
    def spell(self, side: int, word: str) -> list[str] | None:
        """The word's tokens, or None if the vocabulary can't spell it."""

    @abstractmethod
    def target_tokens(self, text: str) -> list[str]: ...

    @abstractmethod
    def _open(self, folder: Path, manifest: dict[str, Any]) -> None: ...

    @abstractmethod
    def _parts(self, sentence: str) -> list[list[str]]:
        """What the engine reads: one list of tokens or, beyond `max_tokens`, several."""

    @abstractmethod
    def _longest_output(self, length: int) -> int:
        """In tokens, for a source of up to `length`."""

    @abstractmethod
    def _suppressed(self) -> list[str]:
        """The tokens that are never written."""

    @abstractmethod
    def _join(self, parts: list[list[str]]) -> str: ...

    def _line_parts(self, number: int, line: str) -> list[list[str]]:
        parts = self._parts(clean(line))
        if len(parts) > 1:
            tokens, limit = sum(map(len, parts)), self._decoding["max_tokens"]
            log.warning("line %d has %d tokens: translating %d at a time", number, tokens, limit)
        return parts

    def _search(self, sources: list[tuple[list[str], Query]]) -> list[Any]:
        """Beam search in groups of similar length, each with a fitting cap on its output."""
        groups: dict[tuple[int, tuple[str, ...], bool], list[int]] = {}
        for number, (source, query) in enumerate(sources):
            length = math.ceil(len(source) / _LENGTH_STEP) * _LENGTH_STEP
            groups.setdefault((length, query.banned, query.may_repeat), []).append(number)
        found: dict[int, Any] = {}
        repeats = self._decoding.get("no_repeat_ngram_size") or 0
        suppressed = [[token] for token in self._suppressed()]
        for (length, banned, may_repeat), numbers in groups.items():
            prefixes = [self._beginning(sources[number][1]) for number in numbers]
            results = self._engine.translate_batch(
                [sources[number][0] for number in numbers],
                target_prefix=prefixes if any(prefixes) else None,
                max_batch_size=32,
                beam_size=self._decoding["beam"],
                num_hypotheses=self._decoding["beam"],
                return_scores=True,
                length_penalty=self._decoding["length_penalty"],
                no_repeat_ngram_size=repeats if may_repeat else _SHORTEST_LOOP,
                max_decoding_length=self._longest_output(length),
                suppress_sequences=suppressed + list(filter(None, map(self._onset, banned))),
            )
            found |= zip(numbers, results, strict=True)
        return [found[number] for number in range(len(sources))]

    def _beginning(self, query: Query) -> list[str]:
        return [*self._forced, *(self.target_tokens(query.prefix) if query.prefix else ())]

    def _onset(self, word: str) -> list[str]:
        """The tokens of its first letters. A ban on all of them would only get it misspelt."""
        tokens = [word] if word == UNKNOWN else self.spell(1, word) or []
        ends = (end for end in range(len(tokens)) if len("".join(tokens[:end])) > len(word) // 2)
        return tokens[: next(ends, None)]

    def _hypothesis(self, results: Sequence[Any], rank: int) -> Hypothesis:
        parts = [result.hypotheses[rank] for result in results]
        total = sum(
            result.scores[rank] * len(part) ** self._decoding["length_penalty"]
            for result, part in zip(results, parts, strict=True)
        )
        tokens = [token for part in parts for token in part[len(self._forced) :]]
        text = self._join(parts)
        if UNKNOWN in tokens and UNKNOWN not in text:
            text = "".join(tokens).replace(WORD_START, " ").strip()
        return Hypothesis(text, total / (len(tokens) + 1))


class TransformerTranslator(Translator):
    def words(self, side: int, sentence: str) -> list[str]:
        return self._tokenizers[side].split(sentence)

    def spell(self, side: int, word: str) -> list[str] | None:
        return self._units[side].split([word]) if self._units[side].covers(word) else None

    def target_tokens(self, text: str) -> list[str]:
        return list(map(spelling, self._units[1].split(self.words(1, text))))

    @property
    def reads_words(self) -> bool:
        return not self._units[0].pieces

    def _open(self, folder: Path, manifest: dict[str, Any]) -> None:
        self._tags = set(manifest["tags"])
        self._tokenizers = [WordTokenizer(folder / side) for side in SIDES]
        self.target_tokenizer = self._tokenizers[1]
        self._units = [Units.load(folder / side) for side in SIDES]
        check_tables(folder / WEIGHTS, self._units)
        for units in self._units:
            units.split([])  # so that a faulty SentencePiece model shows now

    def _parts(self, sentence: str) -> list[list[str]]:
        words = self.words(0, sentence)
        if words:
            words[:0] = self._decoding.get("prefix", "").split()
        units = list(map(spelling, self._units[0].split(words)))
        limit = self._decoding["max_tokens"]
        return [units[start : start + limit] for start in range(0, len(units), limit)]

    def _longest_output(self, length: int) -> int:
        return min(2 * length + 10, POSITIONS - 1)

    def _suppressed(self) -> list[str]:
        unknown, start, _ = RESERVED_NAMES
        return [start, unknown] if self._units[1].pieces else [start]

    def _join(self, parts: list[list[str]]) -> str:
        units = [unit.rstrip(" ") for part in parts for unit in part if unit not in self._tags]
        return self._tokenizers[1].join(self._units[1].join(units))


class PretrainedTranslator(Translator):
    def words(self, side: int, sentence: str) -> list[str]:
        return _WORD.findall(sentence)

    def spell(self, side: int, word: str) -> list[str] | None:
        text = {"text_target" if side else "text": word}
        ids = self._tokenizer(**text, add_special_tokens=False).input_ids
        return None if self._tokenizer.unk_token_id in ids else [self._tokens[n] for n in ids]

    def target_tokens(self, text: str) -> list[str]:
        ids = self._tokenizer(text_target=text, add_special_tokens=False).input_ids
        return [self._tokens[number] for number in ids]

    def _open(self, folder: Path, manifest: dict[str, Any]) -> None:
        from lexbridge.training.huggingface import open_tokenizer

        self._tokenizer = open_tokenizer(str(folder / HUGGINGFACE))
        self._ids = token_ids(self._tokenizer)
        self._prefix = self._decoding.get("prefix", manifest["prefix"])
        self._generation = json.loads(
            (folder / HUGGINGFACE / "generation_config.json").read_bytes()
        )
        self._is_marian = manifest["architecture"]["family"] == "marian"
        if self._is_marian:
            self._ids[MARIAN_START] = self._ids.pop(self._tokenizer.pad_token)
        self._tokens = {number: token for token, number in self._ids.items()}
        forced = self._generation.get("forced_bos_token_id")
        self._forced = [] if forced is None else [self._tokens[forced]]

    def _parts(self, sentence: str) -> list[list[str]]:
        if not sentence:
            return []
        ids = self._tokenizer(with_prefix(self._prefix, sentence)).input_ids
        if len(ids) <= self._decoding["max_tokens"] or len(sentence) == 1:
            # Marian's copy appends the end of sentence itself.
            return [[self._tokens[n] for n in ids[: -1 if self._is_marian else None]]]
        cut = next(cut for cut in _CUTS if cut.search(sentence))
        places = [match.start() for match in cut.finditer(sentence)]
        middle = min(places, key=lambda place: abs(place - len(sentence) / 2))
        return self._parts(sentence[:middle].strip()) + self._parts(sentence[middle:].strip())

    def _longest_output(self, length: int) -> int:
        return self._generation["max_new_tokens"]

    def _suppressed(self) -> list[str]:
        return [self._tokens[number] for number in self._generation["suppress_tokens"]]

    def _join(self, parts: list[list[str]]) -> str:
        texts = [
            self._tokenizer.decode(
                [self._ids[token] for token in part[len(self._forced) :] if token in self._ids],
                skip_special_tokens=True,
            )
            for part in parts
        ]
        text = " ".join(" ".join(texts).split())
        return close_gaps(text) if len(parts) > 1 else text


def score_translations(
    translator: Translator,
    texts: Sequence[list[str]],
    translations: list[str],
    language: str,
    known: set[str] | None = None,
) -> dict[str, Any]:
    """`texts` are the sources and their references, which are in `language`.

    `known` are the source domain's words in that language, if there is that domain.
    """
    metric = scorer_for(translator, texts[1], language)
    scores: dict[str, Any] = dict(metric.scores(translations))
    words = [[translator.words(side, line) for line in lines] for side, lines in enumerate(texts)]
    for side, name in enumerate(("source", "reference")):
        tokens = [word for sentence in words[side] for word in sentence]
        lost = {word for word in set(tokens) if translator.spell(side, word) is None}
        scores[f"unknown_{name}"] = 100 * sum(word in lost for word in tokens) / max(1, len(tokens))
    if known is not None:
        outputs = (translator.words(1, line) for line in translations)
        scores["new_term_recall"] = term_recall(words[1], outputs, known)
    return scores | {"sentences": len(translations)}


def scorer_for(translator: Translator, references: list[str], language: str) -> Scorer:
    tokenizer = translator.target_tokenizer
    return scorer(references, tokenizer) if tokenizer else Scorer(references, language)


def scorer(references: list[str], words: WordTokenizer) -> Scorer:
    return Scorer(references, words.language, words.split if words.tokenizer == "kytea" else None)
