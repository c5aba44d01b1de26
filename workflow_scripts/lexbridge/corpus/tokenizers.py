"""Tokenizers of words behind one interface, and the learning of subword pieces.

Each library is imported only when it is needed.
"""

import io
import json
import logging
import lzma
import math
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing, write_lines
from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import (
    APOSTROPHES,
    RULES,
    UNSPACED,
    backticks_to_apostrophes,
    lower,
    needs_segmenting,
    normalise,
    respell,
)
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import NEED_A_MODEL, Tokenizing

Splitter = Callable[[str], list[str]]

LEARN_A_MODEL = ("words", "learned")
SEGMENTING = (*NEED_A_MODEL, "learned")  # these find words in text without spaces
SPACES = "spaces"  # only spaces and tabs split, so that links count tokens as other aligners do

_STAND_IN = "\u01bb"  # a rare letter without case, that Moses knows
_SPACED_TOKEN = re.compile(r"[^ \t\r\n]+")

log = logging.getLogger(__name__)

WORD_START = "\u2581"
_COVERAGE = 0.9995  # the share of the text's characters that must be pieces
_SMALL_ALPHABET = 1000  # characters, which are all kept
_SPARE_PIECES = 50
# SentencePiece holds each word as often as it is counted, at about 14 bytes for each byte of text.
_MOST_WORDS = 1_000_000
_MOST_BYTES = 150_000_000


@dataclass(frozen=True)
class Tokenizer:
    """One language's tokens and their spelling. Calling it splits a sentence."""

    name: str
    language: str
    model: Path | bytes = b""  # a library's file, or what `learn` found
    lowercase: bool = True
    letters: str = ""  # further characters that `words` and `learned` keep inside words
    max_tokens: int | None = None  # of a sentence that is learnt from
    rules: int = RULES  # the version that a stored folder was made with
    verbatim: bool = False  # for translation: markup stays, and nothing is respelled

    def __post_init__(self) -> None:
        if self.rules > RULES:
            raise LexbridgeError("The tokenizer was made by a newer lexbridge. Upgrade to use it.")

    @classmethod
    def of(cls, language: str, settings: Tokenizing, model: Path | bytes = b"") -> "Tokenizer":
        name, lowercase = settings.tokenizer, settings.lowercase
        return cls(name, language, model, lowercase, settings.letters, settings.max_tokens)

    @property
    def settings(self) -> dict[str, object]:
        """As a lexicon folder records them."""
        names = "letters", "lowercase", "max_tokens", "rules"
        identity = {"language": self.language, "tokenizer": self.name}
        return identity | {name: getattr(self, name) for name in names}

    def learn(self, sentences: Sequence[str], translations: Sequence[str] = ()) -> "Tokenizer":
        """With the model that `words` or `learned` finds in a text. Any other stays as it is.

        `translations` has a string for each sentence, or is empty.
        """
        if self.name not in LEARN_A_MODEL:
            return self
        from lexbridge.corpus.markup import learn_marked_words

        model: dict[str, object] = {}
        if marked_words := learn_marked_words(sentences, translations):
            model["marked_words"] = marked_words
        if self.name == "learned":
            from lexbridge.corpus.segmenter import learn_words

            prepare = self._preparer(marked_words)
            translated_words = map(Tokenizer("words", ""), translations)
            model["log_probabilities"] = learn_words([*map(prepare, sentences)], translated_words)
        content = json.dumps(model, ensure_ascii=False, indent=0).encode() if model else b""
        return replace(self, model=content)

    def __call__(self, sentence: str) -> list[str]:
        return self._tokenize(sentence)

    def normalise(self, text: str) -> str:
        """Spell a word or a phrase as this language's tokens are spelt."""
        return normalise(text, self.language, lowercase=self.lowercase, rules=self.rules)

    def spans(self, sentence: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Where each of a sentence's tokens starts and ends in it."""
        if self.name == SPACES:
            return [token.span() for token in _SPACED_TOKEN.finditer(sentence)]
        from lexbridge.corpus.markup import token_spans

        return token_spans(sentence, tokens, self.language)

    def save_model(self, path: Path) -> None:
        """Write the model, unpacked. The file is empty if there is none."""
        with replacing(path) as scratch:
            if isinstance(self.model, Path):
                copy_unpacked(self.model, scratch)
            else:
                scratch.write_bytes(self.model)

    def __getstate__(self) -> dict[str, object]:
        """The libraries' objects can't be pickled, and are loaded again when needed."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _tokenize(self) -> Splitter:
        if self.name == SPACES:
            return self._at_spaces()
        model = self._learnt_model()
        split = self._splitter(model.get("log_probabilities"))
        prepare = self._preparer(model.get("marked_words", ()))
        to_lower = str.lower if self.rules == 1 else partial(lower, language=self.language)

        def tokenize(sentence: str) -> list[str]:
            spaced = " ".join(split(sentence if self.verbatim else prepare(sentence)))
            return (to_lower(spaced) if self.lowercase else spaced).split()

        return tokenize

    def _model_bytes(self) -> bytes:
        return self.model.read_bytes() if isinstance(self.model, Path) else self.model

    def _learnt_model(self) -> dict[str, Any]:
        """What `learn` found."""
        if self.name not in LEARN_A_MODEL or self.rules == 1:
            return {}
        try:
            return dict(json.loads(self._model_bytes() or b"{}"))
        except (ValueError, TypeError) as error:
            raise LexbridgeError(
                f"{self.model!s} is damaged, or is not a tokenizer's model."
            ) from error

    def _splitter(self, log_probabilities: dict[str, float] | None) -> Splitter:
        if self.name == "none":
            return str.split
        if self.name == "moses":
            return (_moses if self.rules == 1 else _moses_with_whole_words)(self.language)
        if self.name in NEED_A_MODEL and isinstance(self.model, Path):
            return _udpipe(self.model) if self.name == "udpipe" else _kytea(self.model)
        if self.name not in LEARN_A_MODEL:
            raise LexbridgeError(f"The tokenizer `{self.name}` is unknown, or has no model file.")
        from lexbridge.corpus.segmenter import format1_splitter, make_segmenter, word_splitter

        if self.rules == 1:
            pieces = self._model_bytes() if self.name == "learned" else b""
            return format1_splitter(self.letters, pieces)
        split = word_splitter(self.language, self.letters)
        if log_probabilities is None:
            return split
        segment = make_segmenter(log_probabilities)
        return lambda sentence: [word for run in split(sentence) for word in segment(run)]

    def _preparer(self, marked_words: Sequence[str]) -> Callable[[str], str]:
        """What is done to a sentence before it is split."""
        from lexbridge.corpus.markup import VERSE_NUMBER, remove_keyboard_marks, remove_markup

        if self.rules == 1:
            return lambda sentence: sentence
        if self.name == "none":
            return lambda sentence: " ".join(respell(token) or token for token in sentence.split())
        if self.name in NEED_A_MODEL:  # these see the text as the papers gave it to them
            return lambda sentence: backticks_to_apostrophes(VERSE_NUMBER.sub(" ", sentence))
        marked = set(marked_words)
        apostrophes = [letter for letter in self.letters if letter in APOSTROPHES]

        def prepare(sentence: str) -> str:
            text = remove_markup(sentence, self.language, self.letters)
            for apostrophe in apostrophes:
                text = text.replace(apostrophe, "'")
            return remove_keyboard_marks(respell(text), marked, self.letters)

        return prepare

    def _at_spaces(self) -> Splitter:
        @cache
        def spell(token: str) -> str:
            word = self.normalise(token)
            return word if word and " " not in word else token

        def tokenize(sentence: str) -> list[str]:
            # Of all white space, only the ASCII space is printable. Then `split` is right.
            tokens = sentence.split() if sentence.isprintable() else _SPACED_TOKEN.findall(sentence)
            return list(map(spell, tokens))

        return tokenize


def suited_tokenizer(name: str, sentences: Iterable[str]) -> str:
    """`learned` for a text without spaces whose words the named one wouldn't find."""
    return "learned" if name not in SEGMENTING and needs_segmenting(sentences) else name


def _moses_with_whole_words(language: str) -> Splitter:
    """Moses cuts at each character that its list of letters lacks, such as a combining accent.

    Inside a word, such a character is replaced by a letter while Moses runs.
    """
    import regex
    from sacremoses import MosesTokenizer

    from lexbridge.corpus.segmenter import word_pattern

    moses, words = _moses(language), regex.compile(word_pattern(language))
    known = set(MosesTokenizer.IsAlnum) - {_STAND_IN}

    def split(sentence: str) -> list[str]:
        if sentence.isascii():
            return moses(sentence)
        characters, hidden = list(sentence), []
        for word in words.finditer(sentence):
            for place, character in enumerate(word[0], word.start()):
                if not (character.isascii() or character in known or UNSPACED.match(character)):
                    hidden.append(character)
                    characters[place] = _STAND_IN
        first, *others = " ".join(moses("".join(characters))).split(_STAND_IN)
        restored = (character + rest for character, rest in zip(hidden, others, strict=False))
        return (first + "".join(restored)).split()

    return split


def _moses(language: str) -> Splitter:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang=base_code(language))
    return lambda sentence: moses.tokenize(_plain_apostrophes(sentence), escape=False)


def _udpipe(path: Path) -> Splitter:
    from ufal import udpipe

    model = udpipe.Model.load(str(path))
    tokenizer = model and model.newTokenizer(udpipe.Model.TOKENIZER_PRESEGMENTED)
    if not tokenizer:
        raise LexbridgeError(
            f"{path} is not a UDPipe model with a tokenizer. Replace it, or delete it to "
            "have it downloaded."
        )

    # The tokenizer points into the model's memory: the default argument keeps the model alive.
    def split(text: str, _owner: object = model) -> list[str]:
        tokenizer.setText(_plain_apostrophes(text))
        sentence = udpipe.Sentence()
        words: list[str] = []
        while tokenizer.nextSentence(sentence):
            words += [word.form for word in sentence.words][1:]  # word 0 is the tree's root
        return words

    return split


def _kytea(path: Path) -> Splitter:
    try:
        import Mykytea
    except ImportError as error:
        raise LexbridgeError(
            "The tokenizer `kytea` needs the package of that name: `pip install kytea`. It has no "
            "wheel for Linux on ARM; there, use `udpipe` with a Japanese model."
        ) from error

    with tempfile.TemporaryDirectory() as folder:  # KyTea reads no .gz, and no path with a space
        plain = Path(folder) / "model"
        copy_unpacked(path, plain)
        with plain.open("rb") as file:
            start = file.read(5)
        if start != b"KyTea":  # it would end the process
            raise LexbridgeError(
                f"{path} is not a KyTea model. Replace it, or delete it to have it downloaded."
            )
        kytea = Mykytea.Mykytea(f"-model {plain} -notags")
    return lambda sentence: [word for part in sentence.split() for word in kytea.getWS(part)]


def copy_unpacked(model: Path, copy: Path) -> None:
    import smart_open

    try:
        with smart_open.open(model.absolute(), "rb") as packed, copy.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LexbridgeError(f"Can't read {model}: {cause}.") from error


def _plain_apostrophes(text: str) -> str:
    """Both libraries split French and Italian elisions only at an ASCII apostrophe."""
    return text.replace("\u2019", "'")


def learn_pieces(words: Counter[str], size: int, *, quiet: bool = False) -> bytes:
    """A unigram SentencePiece model of about `size` pieces, or as near as the text allows."""
    import sentencepiece

    sample = thinned(words, _MOST_BYTES)
    coverage, least = _alphabet(sample)
    if size < least and not quiet:
        log.warning("%d pieces are too few for the text's characters: using %d", size, least)
    whole = max(0, min(size // 10, size - least))  # pieces set aside for whole words
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        write_lines(counts, (f"{word}\t{n}" for word, n in sample.items()))
        try:
            sentencepiece.SentencePieceTrainer.train(
                input=str(counts),
                input_format="tsv",
                model_writer=model,
                vocab_size=max(size - whole, least),
                hard_vocab_limit=False,
                character_coverage=coverage,
                normalization_rule_name="identity",
                add_dummy_prefix=True,
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise LexbridgeError(f"SentencePiece can't learn from this text: {error}") from error
    return _with_whole_words(model.getvalue(), words, whole)


def thinned(words: Counter[str], most_bytes: int) -> dict[str, int]:
    """The commonest words, with counts scaled down to a text of about `most_bytes`, if it is more.

    Counts are rounded up, so that no rare word's characters are lost.
    """
    common = words.most_common(_MOST_WORDS)
    total = sum(n * len((WORD_START + word).encode()) for word, n in common)
    share = most_bytes / max(total, most_bytes)
    return {word: math.ceil(n * share) for word, n in common}


def parse_pieces(model: bytes) -> Any:
    """A SentencePiece model's protocol buffer."""
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(model)  # type: ignore[attr-defined]


def _alphabet(words: dict[str, int]) -> tuple[float, int]:
    """The share of the text's characters that become pieces, and the fewest pieces that takes."""
    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in WORD_START + word:
            characters[character] += count
    coverage = _COVERAGE if len(characters) > _SMALL_ALPHABET else 1.0
    running = list(accumulate(sorted(characters.values(), reverse=True)))
    return coverage, sum(total < coverage * running[-1] for total in running) + _SPARE_PIECES


def _with_whole_words(model: bytes, words: Counter[str], count: int) -> bytes:
    """Add as pieces the `count` words that the model splits at the greatest cost in tokens.

    SentencePiece only considers a word as a piece if some longer word begins with it. Leaving out
    the others, such as "also", makes sentences about a tenth longer.
    """
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=model)
    costs: Counter[str] = Counter()
    for word, n in words.most_common(20 * count):
        ids = processor.encode(word)
        new = processor.is_unknown(processor.piece_to_id(WORD_START + word))
        if new and n > 1 and processor.unk_id() not in ids and WORD_START not in word:
            costs[word] = n * (len(ids) - 1)
    parsed, total = parse_pieces(model), words.total()
    for word, _ in costs.most_common(count):
        parsed.pieces.add(piece=WORD_START + word, score=math.log(words[word] / total))
    parsed.trainer_spec.ClearField("input")  # a scratch file's name
    return parsed.SerializeToString()
