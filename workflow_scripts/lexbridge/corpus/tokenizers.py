"""Tokenizers behind one interface. Each imports its library only when it is chosen."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from lexbridge.corpus.codes import base_code
from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import copy_unpacked

Tokenizer = Callable[[str], list[str]]
NEED_A_MODEL = ("udpipe", "kytea")
SEGMENTING = (*NEED_A_MODEL, "learned")  # these find words in text without spaces


def make_tokenizer(
    name: str,
    language: str,
    model: Path | None = None,
    *,
    lowercase: bool = True,
    letters: str = "",
) -> Tokenizer:
    """Return a function from one sentence to its tokens, none of which holds white space.

    `letters` are further characters that `words` and `learned` keep inside words.
    """
    if name in ("words", "learned"):
        from lexbridge.corpus.own_tokenizers import learned_tokenizer, word_tokenizer

        split = word_tokenizer(letters)
        if name == "learned":
            assert model is not None
            split = learned_tokenizer(split, model.read_bytes())
    else:
        split = _BUILDERS[name](language, model)

    def tokenize(sentence: str) -> list[str]:
        spaced = " ".join(split(sentence))
        return (spaced.lower() if lowercase else spaced).split()

    return tokenize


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
    import Mykytea

    assert path is not None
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


def _plain_apostrophes(text: str) -> str:
    """Both libraries split French and Italian elisions only at an ASCII apostrophe."""
    return text.replace("\u2019", "'")


_BUILDERS: dict[str, Callable[[str, Path | None], Tokenizer]] = {
    "none": _none,
    "moses": _moses,
    "udpipe": _udpipe,
    "kytea": _kytea,
}
