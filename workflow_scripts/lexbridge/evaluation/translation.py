"""Scores of translations: sacrebleu's BLEU, chrF and paired bootstrap, and what comes through.

The measures of names, terms and protected pieces share no code with the translator's own checks,
so that they show what those overlook.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain
from typing import Any

import numpy as np
import regex

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import COMMON_HAN, HANGUL, KANA, SOUTHEAST_ASIAN

UNKNOWN = "<unk>"
_MATCHES_NOTHING = "\ue000"  # a private-use character: always one token, and in no reference
_TOKENIZERS = {"zh": "zh"} | dict.fromkeys(["ja", "ko", "th", "km", "lo", "my"], "char")
_HAN = re.compile(f"[{COMMON_HAN}]")
# Korean, and the scripts besides Han that have no spaces between words.
_BY_CHARACTER = regex.compile(
    rf"[{SOUTHEAST_ASIAN}{KANA}{HANGUL}\p{{Line_Break=SA}}\p{{Tibetan}}\p{{Yi}}\p{{Bopomofo}}"
    r"\p{Javanese}\p{Balinese}\p{Buginese}\p{Batak}]"
)
_LONGEST_MEAN_WORD = 25  # characters between spaces; beyond it, any script counts as unspaced
_RESAMPLES = 1000

_WORD = re.compile(r"\w+")
_INNER_WORD = re.compile(r"(?<=[\w,] )\w+")  # its capital is not that of a sentence's start
_RARE = 5  # occurrences in the training text, at most
_SAME_NAME = 0.5  # likeness of a name's spellings in two languages
_RECOGNISABLE = 0.8  # likeness of a name and a slight misspelling of it
_PIECE = re.compile(
    r"""
    ``.+?`` | (?::[\w:]+:)?`[^`]+`              # literals and roles
    | \w+://[^\s<>"]*[\w/] | \w[\w.]*@\w[\w.]*\w  # addresses
    | %(?:\(\w+\)|\d\$)?[-#+\d.*]*[hlz]*[a-zA-Z] | \$?\{[^{}\s]*\} | \$[A-Za-z_]\w*  # placeholders
    | </?[\w-]+/?> | (?<![\w-])--?[a-z][\w-]*   # tags, arguments and options
    | \w+_\w+ | [^\x00-\x7f\s‘’“”–—…]           # identifiers, and characters that models lack
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+|\s\d{3}\b)*")
_SHORTEST_STEM, _SHORTEST_PART = 4, 5  # letters of a word's stem, and of a compound's part


@dataclass(frozen=True)
class Estimate:
    """A score of a test set, and of its bootstrap resamples.

    Sets of one size are resampled alike, so the difference of two systems' estimates is paired.
    """

    value: float
    resampled: list[float]
    sentences: int

    def __add__(self, other: "Estimate") -> "Estimate":
        resampled = np.add(self.resampled, other.resampled).tolist()
        return Estimate(self.value + other.value, resampled, self.sentences)

    def __sub__(self, other: "Estimate") -> "Estimate":
        resampled = np.subtract(self.resampled, other.resampled).tolist()
        return Estimate(self.value - other.value, resampled, self.sentences)

    @property
    def error(self) -> float:
        """The standard error. One sentence tells nothing of it, so it is then a score's range."""
        if self.sentences < 2:
            return 100
        return float(np.std(self.resampled)) * (self.sentences / (self.sentences - 1)) ** 0.5

    @property
    def interval(self) -> float:
        """Half the width of the 95% interval."""
        return self.margin(0.975)

    def margin(self, confidence: float) -> float:
        """The most that chance adds, at this confidence. Student's t allows for a small set."""
        from scipy.special import stdtrit

        return self.error * float(stdtrit(max(1, self.sentences - 1), confidence))


class Scorer:
    """Scores raw translations. With `segment`, spaces are deleted and BLEU is on its tokens."""

    def __init__(
        self,
        references: Sequence[str],
        language: str,
        segment: Callable[[str], list[str]] | None = None,
    ) -> None:
        from sacrebleu.metrics import BLEU, CHRF  # not for every user of the API

        self._segment = segment
        prepared = [self._prepare(references)]
        tokenizer = "none" if segment else _tokenizer(language, references)
        self._bleu = BLEU(tokenize=tokenizer, force=True, references=prepared)
        self._chrf = CHRF(references=prepared)

    def scores(self, translations: Sequence[str]) -> dict[str, float | str]:
        prepared = self._prepare(translations)
        bleu, chrf = (metric.corpus_score(prepared, None) for metric in (self._bleu, self._chrf))
        return {
            "bleu": bleu.score,
            "chrf": chrf.score,
            "length_ratio": bleu.sys_len / max(1, bleu.ref_len),
            "bleu_signature": str(self._bleu.get_signature()),
            "chrf_signature": str(self._chrf.get_signature()),
        }

    def bootstrap(self, systems: Sequence[Sequence[str]]) -> list[tuple[float, float | None]]:
        """For each system, the half-width of BLEU's 95% interval, and p against the first."""
        from sacrebleu.significance import PairedTest

        named: list[Any] = [(str(n), self._prepare(lines)) for n, lines in enumerate(systems)]
        results: Any = PairedTest(named, {"BLEU": self._bleu}, None, "bs", _RESAMPLES)()[1]
        return [(float(result.ci), result.p_value) for result in results["BLEU"]]

    def estimates(self, translations: Sequence[str]) -> dict[str, Estimate]:
        """Of `bleu` and `chrf`."""
        prepared, size = self._prepare(translations), len(translations)
        found = {}
        for name, metric in (("bleu", self._bleu), ("chrf", self._chrf)):
            counts = np.array(metric._extract_corpus_statistics(prepared, None))  # [sentences, n]
            rng = np.random.default_rng(0)
            draws = (counts[rng.integers(size, size=size)] for _ in range(_RESAMPLES))
            totals = (rows.sum(axis=0).tolist() for rows in chain([counts], draws))
            value, *resampled = (metric._compute_score_from_stats(row).score for row in totals)
            found[name] = Estimate(value, resampled, size)
        return found

    def _prepare(self, lines: Sequence[str]) -> list[str]:
        def tokens(text: str) -> str:
            return " ".join(self._segment("".join(text.split()))) if self._segment else text

        unknown = f" {_MATCHES_NOTHING} "
        return [unknown.join(map(tokens, line.split(UNKNOWN))).strip() for line in lines]


def compared(before: dict[str, Estimate], after: dict[str, Estimate]) -> dict[str, float]:
    """Each score `after`, and its gain over `before`, both with their intervals."""
    found: dict[str, float] = {}
    for name, estimate in after.items():
        for key, each in ((name, estimate), (f"{name}_gain", estimate - before[name])):
            found |= {key: each.value, f"{key}_interval": each.interval}
    return found


def with_interval(scores: Mapping[str, float], key: str) -> str:
    """One of the scores of `compared`, as text."""
    sign = "+" if key.endswith("_gain") else ""
    return f"{scores[key]:{sign}.1f} ± {scores[f'{key}_interval']:.1f}"


def straight_apostrophes(lines: Iterable[str]) -> list[str]:
    """So that a system gains nothing by typing its apostrophes as the references do."""
    return [line.replace("\u2019", "'").replace("\u2018", "'") for line in lines]


def new_terms(words: Iterable[str], known: Container[str]) -> list[str]:
    """The words that `known`, which is in lower case, lacks."""
    return [word for word in words if word.lower() not in known]


def term_recall(
    references: Iterable[Sequence[str]], outputs: Iterable[Sequence[str]], known: Container[str]
) -> float | None:
    """The share, in %, of the references' new terms that their translations have too."""
    wanted = found = 0
    for reference, output in zip(references, outputs, strict=True):
        terms = Counter(map(str.lower, new_terms(reference, known)))
        wanted += terms.total()
        found += (terms & Counter(map(str.lower, output))).total()
    return 100 * found / wanted if wanted else None


def rare_names(
    sources: Iterable[str], references: Iterable[str], training: Iterable[str]
) -> list[list[tuple[str, str]]]:
    """Each pair's rare names, as the source and the reference spell them.

    A name is a capitalised word that is spelt alike on both sides. `training` is the target side
    of the training text, which must have it rarely, and never in lower case.
    """
    seen = Counter(word for line in training for word in _WORD.findall(line))
    names = []
    for source, reference in zip(sources, references, strict=True):
        originals = list(filter(str.istitle, _INNER_WORD.findall(source)))
        words = list(filter(str.istitle, dict.fromkeys(_WORD.findall(reference))))
        rare = [word for word in words if seen[word] <= _RARE and not seen[word.lower()]]
        pairs = [(_likest(word, originals), word) for word in rare]
        mutual = [(original, word) for original, word in pairs if _likest(original, words) == word]
        names.append([pair for pair in mutual if _likeness(*pair) >= _SAME_NAME])
    return names


def name_recall(
    names: Iterable[Sequence[tuple[str, str]]], outputs: Iterable[str]
) -> dict[str, float | None]:
    """How many `rare_names` there are, and the shares, in %, that come out right and exactly.

    A name is right if it is recognisable in either spelling, and exact in the reference's.
    """
    right, exact = [], []
    for pairs, output in zip(names, outputs, strict=True):
        words = list(filter(str.istitle, _WORD.findall(output)))
        for spellings in pairs:
            likeness = max(_likeness(name, _likest(name, words)) for name in spellings)
            right.append(likeness >= _RECOGNISABLE)
            exact.append(spellings[1] in words)
    return {"names": len(right), "names_right": _share(right), "names_exact": _share(exact)}


def protected_pieces(source: str, reference: str) -> list[str]:
    """The placeholders, code, addresses and numbers that the human translator left as they were."""
    found = dict.fromkeys([*_PIECE.findall(source), *_numbers(source)])
    return [piece for piece in found if _keeps(piece, source, reference)]


def piece_scores(
    sources: Sequence[str], references: Sequence[str], outputs: Sequence[str], marked: list[bool]
) -> dict[str, float | None]:
    """Of the segments with pieces, the % that keep them all; of the rest, the % that are marked."""
    whole, losses_marked = [], []
    for source, reference, output, mark in zip(sources, references, outputs, marked, strict=True):
        if pieces := protected_pieces(source, reference):
            whole.append(all(_keeps(piece, source, output) for piece in pieces))
            if not whole[-1]:
                losses_marked.append(mark)
    return {
        "with_pieces": len(whole),
        "pieces_kept": _share(whole),
        "losses_marked": _share(losses_marked),
        "marked": _share(marked),
    }


def wanted_terms(source: str, glossary: Mapping[str, str]) -> list[str]:
    """The translations of the terms in an English sentence. Of two that overlap, the longer."""
    rest, wanted = source.lower(), []
    for term in sorted(glossary, key=len, reverse=True):
        if term.lower() in rest:
            rest, count = re.subn(rf"(?<!\w){re.escape(term.lower())}s?(?!\w)", "|", rest)
            if count:
                wanted.append(glossary[term])
    return wanted


def term_scores(
    sources: Iterable[str], outputs: Iterable[str], glossary: Mapping[str, str]
) -> dict[str, float | None]:
    """How many terms the sources have, and the % of them whose translation comes out."""
    found = [
        _has_term(output, term)
        for source, output in zip(sources, outputs, strict=True)
        for term in wanted_terms(source, glossary)
    ]
    return {"terms": len(found), "terms_out": _share(found)}


def _has_term(output: str, term: str) -> bool:
    """Its words may change their endings, and the short words between them may differ.

    A term of one long word may also be the first or the last part of a compound.
    """
    words = _WORD.findall(term.lower())
    long_words = [word for word in words if len(word) >= _SHORTEST_STEM] or words
    forms = (word[: max(_SHORTEST_STEM, len(word) - 2)] + r"\w{0,4}" for word in long_words)
    pattern = r"\W+(?:\w{1,3}\W+)*".join(forms)
    if len(words) == 1 and len(words[0]) >= _SHORTEST_PART:
        pattern += rf"|{words[0]}\w+|\w{{3,}}{words[0]}\w{{0,2}}"
    return bool(re.search(rf"\b(?:{pattern})\b", output.lower()))


def _keeps(piece: str, source: str, output: str) -> bool:
    if piece.isdecimal():
        return _numbers(output)[piece] >= _numbers(source)[piece]
    return output.count(piece) == source.count(piece)


def _numbers(text: str) -> Counter[str]:
    """Only their digits, since languages differ in their separators."""
    return Counter(re.sub(r"\D", "", number) for number in _NUMBER.findall(text))


def _likest(word: str, others: Iterable[str]) -> str:
    return max(others, key=lambda other: _likeness(word, other), default="")


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first.lower(), second.lower()).ratio()


def _share(outcomes: Sequence[bool]) -> float | None:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None


def _tokenizer(language: str, references: Sequence[str]) -> str:
    """sacrebleu's tokenizer for the language or, under a code such as `jap`, for the script."""
    text = "".join(references)
    han, others = len(_HAN.findall(text)), len(_BY_CHARACTER.findall(text))
    words = [word for line in references for word in line.split()]
    by_script = "char" if sum(map(len, words)) > _LONGEST_MEAN_WORD * len(words) else "13a"
    if 3 * (han + others) > sum(map(str.isalpha, text)):  # over a third of the letters
        by_script = "char" if 20 * others > han else "zh"  # Chinese has next to none of the others
    return _TOKENIZERS.get(base_code(language), by_script)
