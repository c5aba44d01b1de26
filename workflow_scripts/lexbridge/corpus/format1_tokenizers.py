"""`words` and `learned` by the first rules, for the folders that were made with them.

Nothing here may change: those folders' aligners know only the tokens that this code makes.
"""

from collections.abc import Callable

import regex

_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
_RUN = regex.compile(
    rf"(?P<whole>[\p{{Katakana}}\u30fc]+)|[\p{{Han}}\u3005]+|\p{{Hiragana}}[\p{{Hiragana}}\u30fc]*"
    rf"|[\p{{Thai}}\p{{Lao}}\p{{Myanmar}}\p{{Khmer}}]+|(?P<whole>(?:(?!{_UNSPACED}).)+|.)"
)
_MARK = regex.compile(r"\p{M}")


def format1_splitter(letters: str, model: bytes) -> Callable[[str], list[str]]:
    """`model` is SentencePiece's, for scripts without spaces. It is empty for `words`."""
    if "'" in letters or "\u2019" in letters:
        letters += "'"
    letter = rf"[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d{regex.escape(letters, special_only=True)}]"
    token = regex.compile(rf"{letter}+(?:'{letter}+)*|[^\s\p{{Cf}}\p{{Cc}}]")

    def words(sentence: str) -> list[str]:
        return token.findall(sentence.replace("\u2019", "'"))

    if not model:
        return words
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=model)

    def pieces(sentence: str) -> list[str]:
        tokens: list[str] = []
        for run in (run for word in words(sentence) for run in _RUN.finditer(word)):
            for piece in [run[0]] if run["whole"] else processor.encode(run[0], out_type=str):
                if tokens and _MARK.match(piece):
                    tokens[-1] += piece
                else:
                    tokens.append(piece)
        return tokens

    return pieces
