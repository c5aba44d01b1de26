"""Tokenizers behind one interface. Each imports its library only when it is chosen."""

import json
import lzma
import shutil
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import (
    APOSTROPHES,
    RULES,
    UNSPACED,
    backticks_to_apostrophes,
    lower,
    respell,
)
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import NEED_A_MODEL

Tokenizer = Callable[[str], list[str]]
LEARN_A_MODEL = ("words", "learned")
SEGMENTING = (*NEED_A_MODEL, "learned")  # these find words in text without spaces

_STAND_IN = "\u01bb"  # a rare letter without case, that Moses knows


def make_tokenizer(
    name: str,
    language: str,
    model: Path | None = None,
    *,
    lowercase: bool = True,
    letters: str = "",
    rules: int = RULES,
    verbatim: bool = False,
) -> Tokenizer:
    """Return a function from one sentence to its tokens, none of which holds white space.

    `letters` are further characters that `words` and `learned` keep inside words. `rules` is the
    version that a stored folder was made with. With `verbatim`, as translation needs it, markup
    stays in the text and nothing is respelled.
    """
    if rules > RULES:
        raise LexbridgeError("The tokenizer was made by a newer lexbridge. Upgrade to use it.")
    content = model.read_bytes() if name in LEARN_A_MODEL and model and model.exists() else b""
    if rules == 1:
        return _format1_tokenizer(name, language, model, content, lowercase, letters)

    learned = _parse_model(content, model)
    prepare = _preparer(name, language, learned.get("marked_words", ()), letters)
    if name in LEARN_A_MODEL:
        split = _words(language, letters, learned.get("log_probabilities"))
    elif name == "moses":
        split = _moses_with_whole_words(language)
    else:
        split = _LIBRARIES[name](language, model)

    def tokenize(sentence: str) -> list[str]:
        spaced = " ".join(split(sentence if verbatim else prepare(sentence)))
        return (lower(spaced, language) if lowercase else spaced).split()

    return tokenize


def learn_model(
    name: str,
    language: str,
    sentences: Sequence[str],
    translations: Sequence[str] = (),
    letters: str = "",
) -> bytes:
    """What `words` or `learned` finds out about a text, as a file's content. It may be empty.

    `translations` has a string for each sentence, or is empty.
    """
    if name not in LEARN_A_MODEL:
        return b""
    from lexbridge.corpus.markup import learn_marked_words

    model: dict[str, object] = {}
    marked_words = learn_marked_words(sentences, translations)
    if marked_words:
        model["marked_words"] = marked_words
    if name == "learned":
        from lexbridge.corpus.segmenter_training import learn_words

        prepare = _preparer(name, language, marked_words, letters)
        translated_words = map(make_tokenizer("words", ""), translations)
        model["log_probabilities"] = learn_words(list(map(prepare, sentences)), translated_words)
    return json.dumps(model, ensure_ascii=False, indent=0).encode() if model else b""


def _parse_model(content: bytes, path: Path | None) -> dict:
    try:
        return dict(json.loads(content or b"{}"))
    except (ValueError, TypeError) as error:
        raise LexbridgeError(f"{path} is damaged, or is not a tokenizer's model.") from error


def _format1_tokenizer(
    name: str, language: str, model: Path | None, content: bytes, lowercase: bool, letters: str
) -> Tokenizer:
    if name in LEARN_A_MODEL:
        from lexbridge.corpus.format1_tokenizers import format1_splitter

        split = format1_splitter(letters, content if name == "learned" else b"")
    else:
        split = _LIBRARIES[name](language, model)

    def tokenize(sentence: str) -> list[str]:
        spaced = " ".join(split(sentence))
        return (spaced.lower() if lowercase else spaced).split()

    return tokenize


def _preparer(
    name: str, language: str, marked_words: Sequence[str], letters: str
) -> Callable[[str], str]:
    """What is done to a sentence before it is split."""
    from lexbridge.corpus.markup import VERSE_NUMBER, remove_keyboard_marks, remove_markup

    if name == "none":
        return lambda sentence: " ".join(respell(token) or token for token in sentence.split())
    if name in NEED_A_MODEL:  # the papers' tokenizers see the text as the papers gave it to them
        return lambda sentence: backticks_to_apostrophes(VERSE_NUMBER.sub(" ", sentence))
    marked = set(marked_words)
    apostrophes = {ord(letter): "'" for letter in letters if letter in APOSTROPHES}

    def prepare(sentence: str) -> str:
        text = respell(remove_markup(sentence, language, letters).translate(apostrophes))
        return remove_keyboard_marks(text, marked, letters)

    return prepare


def _words(language: str, letters: str, log_probabilities: dict[str, float] | None) -> Tokenizer:
    from lexbridge.corpus.segmenter import word_splitter

    split = word_splitter(language, letters)
    if log_probabilities is None:
        return split
    from lexbridge.corpus.segmenter import make_segmenter

    segment = make_segmenter(log_probabilities)
    return lambda sentence: [word for run in split(sentence) for word in segment(run)]


def _moses_with_whole_words(language: str) -> Tokenizer:
    """Moses cuts at each character that its list of letters lacks, such as a combining accent.

    Inside a word, such a character is replaced by a letter while Moses runs.
    """
    import regex
    from sacremoses import MosesTokenizer

    from lexbridge.corpus.segmenter import word_pattern

    moses, words = _moses(language, None), regex.compile(word_pattern(language))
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
        return (first + "".join(map(str.__add__, hidden, others))).split()

    return split


def _none(_language: str, _model: Path | None) -> Tokenizer:
    return str.split


def _moses(language: str, _model: Path | None) -> Tokenizer:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(lang=base_code(language))
    return lambda sentence: moses.tokenize(_plain_apostrophes(sentence), escape=False)


def _udpipe(_language: str, path: Path | None) -> Tokenizer:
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


def _kytea(_language: str, path: Path | None) -> Tokenizer:
    try:
        import Mykytea
    except ImportError as error:
        raise LexbridgeError(
            "The tokenizer `kytea` needs the package of that name: `pip install kytea`. It has no "
            "wheel for Linux on ARM; there, use `udpipe` with a Japanese model."
        ) from error

    assert path is not None
    with tempfile.TemporaryDirectory() as folder:  # KyTea reads no .gz, and no path with a space
        plain = Path(folder) / "model"
        _unpack(path, plain)
        with plain.open("rb") as file:
            start = file.read(5)
        if start != b"KyTea":  # it would end the process
            raise LexbridgeError(
                f"{path} is not a KyTea model. Replace it, or delete it to have it downloaded."
            )
        kytea = Mykytea.Mykytea(f"-model {plain} -notags")
    return lambda sentence: [word for part in sentence.split() for word in kytea.getWS(part)]


def _unpack(model: Path, copy: Path) -> None:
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


_LIBRARIES: dict[str, Callable[[str, Path | None], Tokenizer]] = {
    "none": _none,
    "moses": _moses,
    "udpipe": _udpipe,
    "kytea": _kytea,
}
