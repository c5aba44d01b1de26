"""Tokenizers for any language, which need no download."""

from collections import Counter
from collections.abc import Callable, Iterable

import regex

from lexbridge.corpus.pieces import learn_pieces
from lexbridge.corpus.scripts import UNSPACED

Split = Callable[[str], list[str]]

# Where Japanese changes script, and where an unspaced script meets another, a word ends.
_RUN = regex.compile(
    rf"(?P<whole>[\p{{Katakana}}\u30fc]+)|[\p{{Han}}\u3005]+|\p{{Hiragana}}[\p{{Hiragana}}\u30fc]*"
    rf"|[\p{{Thai}}\p{{Lao}}\p{{Myanmar}}\p{{Khmer}}]+|(?P<whole>(?:(?!{UNSPACED.pattern}).)+|.)"
)
_MARK = regex.compile(r"\p{M}")


def word_tokenizer(letters: str) -> Split:
    """A word is a run of letters, marks and digits, with any apostrophes inside it."""
    if "'" in letters or "\u2019" in letters:
        letters += "'"
    letter = rf"[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d{regex.escape(letters, special_only=True)}]"
    token = regex.compile(rf"{letter}+(?:'{letter}+)*|[^\s\p{{Cf}}\p{{Cc}}]")
    return lambda sentence: token.findall(sentence.replace("\u2019", "'"))


def learn_segmenter(sentences: Iterable[str], letters: str) -> bytes:
    """Find the recurring strings of a script without spaces, as stand-ins for its words."""
    split = word_tokenizer(letters)
    words = (word for sentence in sentences for word in split(sentence))
    runs = Counter(run[0] for word in words for run in _RUN.finditer(word) if not run["whole"])
    if not runs:
        return b""
    characters = sum(len(run) * count for run, count in runs.items())
    return learn_pieces(runs, round(12 * characters**0.5), spaced=False, quiet=True)


def learned_tokenizer(words: Split, model: bytes) -> Split:
    from sentencepiece import SentencePieceProcessor

    if not model:
        return words
    processor = SentencePieceProcessor(model_proto=model)

    def split(sentence: str) -> list[str]:
        tokens: list[str] = []
        for run in (run for word in words(sentence) for run in _RUN.finditer(word)):
            for piece in [run[0]] if run["whole"] else processor.encode(run[0], out_type=str):
                if tokens and _MARK.match(piece):
                    tokens[-1] += piece
                else:
                    tokens.append(piece)
        return tokens

    return split
