"""Where words begin and end.

Text with spaces is split after Unicode's word boundaries (UAX 29). Text without them is cut into
the likeliest words of a unigram model, which `learn_words` finds in the text and its translation.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, zip_longest

import numpy as np
import regex

from lexbridge.corpus.codes import base_code
from lexbridge.corpus.sentences import Sentences, incidence, number_tokens
from lexbridge.corpus.text import APOSTROPHES, COMMON_HAN, KANA, SOUTHEAST_ASIAN, UNSPACED

# Letters and digits, private-use characters, and the modifier symbols that write tones.
_LETTERS = r"\p{L}\p{N}\p{Co}\u02c2-\u02d7\u02de-\u02ff\ua700-\ua721\ua789\ua78a\u055a-\u055c\u055e"
_LETTERS += r"\u05f3"  # Hebrew's geresh
# What continues a word and can't begin one: combining marks, joiners, Mongolian's vowel separator.
_EXTENDERS = r"\p{M}\u200c\u200d\u180e"
_SPACED = rf"(?!{UNSPACED.pattern})"

# Words that lose their last vowel and lean on the next word: l'eau, dell'acqua.
_ELIDED = {
    ("fr", "fra"): "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu",
    ("it", "ita"): "[cdlmnstv]|gl|(?:a|co|da|de|ne|que|su)ll|(?:qualc|ness|ciasc)?un|quest|"
    "(?:an|nean)ch|tutt|senz|dov|com|cos|sant",
    ("ca", "cat", "oc", "oci"): "[dlmnst]|qu",
}
_COLON_BEFORE_ENDINGS = {"fi", "fin", "sv", "swe", "se", "sme"}  # EU:n
_REMEMBERED_CHUNKS = 10_000  # strings between two spaces: most of a text repeats a few of them

# Where Japanese changes script, and where an unspaced script meets another, a word ends. A `whole`
# run is one word.
RUN = regex.compile(
    r"(?P<whole>[\p{Katakana}\u30fc\uff70\uff9e\uff9f]+\p{M}*|\d++(?![\p{Latin}\p{M}]))"
    r"|(?:\p{Han}\p{M}*)+|\p{Hiragana}[\p{Hiragana}\u30fc\p{M}]*"
    r"|(?:(?!\d)\p{Line_Break=Complex_Context})+"
    rf"|(?P<whole>(?:(?!{UNSPACED.pattern}).)+|.)"
)
# The characters that no word boundary can separate.
CLUSTER = regex.compile(
    r"""
    [\u0e40-\u0e44\u0ec0-\u0ec4]? .       # Thai and Lao write some vowels before their consonant
    (?: [\u17d2\u1039].                   # a stacked consonant in Khmer or Burmese
      | [\u0e31\u0eb1] \p{M}* [\u0e01-\u0e2e\u0e81-\u0eae]  # a vowel that needs a final consonant
      | \p{M} | [\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3]
      | .\u1037?\u103a | .[\u0e34\u0e38]?\u0e4c | .\u17cb   # a consonant marked final or silent
      | [ぁぃぅぇぉっゃゅょー々]
    )*
    """,
    regex.VERBOSE,
)
_UNKNOWN_PENALTY = 2.0  # an unknown cluster's log probability is this far below the rarest word's

# The first rules, which must never change: stored aligners know only the tokens that they make.
_FORMAT1_UNSPACED = f"[{SOUTHEAST_ASIAN}{KANA}{COMMON_HAN}]"
_FORMAT1_RUN = regex.compile(
    rf"(?P<whole>[\p{{Katakana}}\u30fc]+)|[\p{{Han}}\u3005]+|\p{{Hiragana}}[\p{{Hiragana}}\u30fc]*"
    rf"|[\p{{Thai}}\p{{Lao}}\p{{Myanmar}}\p{{Khmer}}]+"
    rf"|(?P<whole>(?:(?!{_FORMAT1_UNSPACED}).)+|.)"
)
_MARK = regex.compile(r"\p{M}")

# The prior weight of a word of one, two or more clusters: in Han characters, and in other scripts.
_LENGTH_PRIORS = np.array(
    [
        [0.4, 0.8, 6e-3, 6e-4, 0, 0, 0, 0],
        [0.4, 1.6, 0.4, 4e-2, 3e-3, 2e-4, 1e-5, 4e-7],
    ]
)
_ITERATIONS = 4
_PARTNER_WEIGHT = 2.0
_LEAST_DICE = 0.1  # of a string and its partner
_LEAST_COUNT, _LEAST_USE = 1.0, 0.2  # a word's expected count, and that as a share of occurrences
_LONGEST_RUN = 200  # clusters; a longer run is cut, so that the lattice has few steps
_MOST_CHARACTERS = 1_000_000  # a longer text is sampled
_BLOCK = 10_000  # strings whose partners are looked for at once
_HAN = regex.compile(r"\p{Han}")


def word_pattern(language: str, letters: str = "") -> str:
    """A regular expression for one word. `letters` are further characters that count as letters."""
    code = base_code(language)
    extra = regex.escape(regex.sub(f"[{APOSTROPHES}]", "'", letters), special_only=True)
    run = rf"[{_LETTERS}{extra}][{_LETTERS}{_EXTENDERS}{extra}]*+"
    inner_marks = [
        rf"['_](?<={_SPACED}..){_SPACED}",  # don't, snake_case
        rf"[\u00b7\u2027\u05f4](?<={_SPACED}[\p{{L}}\p{{M}}].)(?={_SPACED}\p{{L}})",  # col·legi
        r'"(?<=\p{Hebrew}")(?=\p{Hebrew}{1,2}\b)',  # an abbreviation's gershayim, as it is typed
        r"&(?<=\b\p{Lu}{1,3}&)(?=\p{Lu}{1,3}s?\b)",  # R&D
    ]
    if code in _COLON_BEFORE_ENDINGS:
        inner_marks.append(r":(?<=[\p{L}\d]:)(?=\p{Ll})")
    word = rf"{run}(?:(?:{'|'.join(inner_marks)}){run})*+"
    for codes, elided in _ELIDED.items():
        if code in codes and "'" not in extra:
            return rf"(?i:{elided})'(?=[{_LETTERS}]|[\"\u00ab\u201c]|\s|$)|{word}"
    return word


def word_splitter(language: str, letters: str = "") -> Callable[[str], list[str]]:
    """Split into words and single other characters. An emoji with its modifiers is one token."""
    other = rf"(?![\s\p{{Cf}}\p{{Cc}}{_EXTENDERS}])\X"
    pattern = regex.compile(f"{word_pattern(language, letters)}|{other}")
    split_chunk = lru_cache(maxsize=_REMEMBERED_CHUNKS)(pattern.findall)
    return lambda sentence: list(chain.from_iterable(map(split_chunk, sentence.split(" "))))


def make_segmenter(log_probabilities: Mapping[str, float]) -> Callable[[str], list[str]]:
    """A function from a run of letters to its words, by the Viterbi algorithm."""
    unknown = min(log_probabilities.values(), default=0.0) - _UNKNOWN_PENALTY
    prefixes = {word[:end] for word in log_probabilities for end in range(1, len(word) + 1)}

    @lru_cache(maxsize=100_000)
    def segment_run(run: str) -> list[str]:
        cuts = [0, *accumulate(map(len, CLUSTER.findall(run)))]
        best = [0.0] * len(cuts)  # the log probability of the text after each cut
        following = [0] * len(cuts)
        for start in reversed(range(len(cuts) - 1)):
            best[start], following[start] = unknown + best[start + 1], start + 1
            for end in range(start + 1, len(cuts)):
                word = run[cuts[start] : cuts[end]]
                if word not in prefixes:
                    break
                if word in log_probabilities and log_probabilities[word] + best[end] > best[start]:
                    best[start], following[start] = log_probabilities[word] + best[end], end
        words, start = [], 0
        while start < len(cuts) - 1:
            words.append(run[cuts[start] : cuts[following[start]]])
            start = following[start]
        return words

    def segment(text: str) -> list[str]:
        if not UNSPACED.search(text):
            return [text]
        words: list[str] = []
        for run in RUN.finditer(text):
            words += [run[0]] if run["whole"] else segment_run(run[0])
        return words

    return segment


def format1_splitter(letters: str, model: bytes) -> Callable[[str], list[str]]:
    """`words` and `learned` by the first rules, for the folders that were made with them.

    `model` is SentencePiece's, for scripts without spaces. It is empty for `words`.
    """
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
        for run in (run for word in words(sentence) for run in _FORMAT1_RUN.finditer(word)):
            for piece in [run[0]] if run["whole"] else processor.encode(run[0], out_type=str):
                if tokens and _MARK.match(piece):
                    tokens[-1] += piece
                else:
                    tokens.append(piece)
        return tokens

    return pieces


@dataclass(frozen=True)
class _Lattice:
    """Every occurrence of a candidate word in the text. Each is an edge."""

    candidates: list[str]
    runs: Sentences  # of cluster ids
    start: np.ndarray  # [edges] a place in runs.ids
    length: np.ndarray  # [edges] in clusters
    candidate: np.ndarray  # [edges]
    sentence: np.ndarray  # [edges]
    length_prior: np.ndarray  # [edges]


def learn_words(sentences: Sequence[str], translations: Iterable[list[str]]) -> dict[str, float]:
    """The log probability of each word that is found. `translations` are tokenized.

    The model is a unigram model over the strings that recur, trained by expectation maximisation,
    with each occurrence judged without its own counts. Two things speak for a string's being a
    word: many different characters stand beside it, and its sentences' translations share a word,
    its partner.
    """
    pairs = _distinct_pairs(sentences, translations)
    if not pairs:
        return {}
    lattice = _build_lattice(list(pairs))
    candidate, single = lattice.candidate, lattice.length == 1
    # A single character has many neighbours even when it is only a part of words.
    prior = lattice.length_prior * np.exp(_branching_entropy(lattice) * np.where(single, 0.5, 1))
    partner_rate = _PARTNER_WEIGHT * _partner_rates(lattice, list(pairs.values()))
    clusters = np.bincount(lattice.sentence[single])[lattice.sentence]

    def elsewhere(counts: np.ndarray) -> np.ndarray:
        """For each edge, the sum over its candidate's other edges."""
        return np.maximum(np.bincount(candidate, counts)[candidate] - counts, 0)

    posterior = np.full(len(candidate), 0.5)
    translated = 0.25 * (partner_rate > 0)  # the part of the posterior that the partner explains
    for _ in range(_ITERATIONS):
        tokens = posterior.sum()
        alone = (elsewhere(posterior - translated) + np.where(single, 0.5, 1e-3)) / tokens
        sentence_tokens = clusters * min(1, tokens / single.sum())
        by_partner = elsewhere(translated) * partner_rate / sentence_tokens
        posterior = _posteriors(lattice, (alone + by_partner) * prior)
        translated = posterior * by_partner / (alone + by_partner)

    counts = np.bincount(candidate, posterior)
    kept = counts >= np.maximum(_LEAST_COUNT, _LEAST_USE * np.bincount(candidate))
    kept[candidate[single]] = True
    log_probabilities = np.log(np.maximum(counts, 0.5) / counts.sum()).round(3)
    best_first = np.argsort(-log_probabilities, kind="stable")
    return {lattice.candidates[n]: float(log_probabilities[n]) for n in best_first if kept[n]}


def _distinct_pairs(
    sentences: Sequence[str], translations: Iterable[list[str]]
) -> dict[tuple[str, ...], list[str]]:
    """Each sentence's runs, with its translation's words. A repeated sentence is no evidence."""
    pairs: dict[tuple[str, ...], list[str]] = {}
    step = 1 + sum(map(len, sentences)) // _MOST_CHARACTERS
    for number, (sentence, words) in enumerate(zip_longest(sentences, translations)):
        if number % step == 0:
            runs = tuple(run[0] for run in RUN.finditer(sentence) if not run["whole"])
            if runs:
                pairs.setdefault(runs, [word for word in words or () if word[0].isalpha()])
    return pairs


def _build_lattice(sentences: Sequence[Sequence[str]]) -> _Lattice:
    """The candidates are single clusters, and the longer strings that occur twice or more."""
    numbers: dict[str, int] = {}
    rows, sentence_of_run = [], []
    for sentence, texts in enumerate(sentences):
        for text in texts:
            row = [numbers.setdefault(cluster, len(numbers)) for cluster in CLUSTER.findall(text)]
            for first in range(0, len(row), _LONGEST_RUN):
                rows.append(row[first : first + _LONGEST_RUN])
                sentence_of_run.append(sentence)
    runs = Sentences(np.array(list(chain.from_iterable(rows))), np.array(list(map(len, rows))))
    clusters = list(numbers)
    script = np.array([0 if _HAN.match(cluster) else 1 for cluster in clusters])[runs.ids]
    longest = np.count_nonzero(_LENGTH_PRIORS, axis=1)
    room = np.minimum(runs.lengths[runs.owners] - runs.positions, longest[script])

    # Each round extends the last round's strings by a cluster, and keeps those that recur.
    candidates = list(clusters)
    starts, ids = [np.arange(len(runs.ids))], [runs.ids]
    for length in range(2, longest.max() + 1):
        fits = room[starts[-1]] >= length
        start = starts[-1][fits]
        keys = ids[-1][fits] * len(clusters) + runs.ids[start + length - 1]
        distinct, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        recurs = counts > 1
        starts.append(start[recurs[inverse]])
        new_ids = len(candidates) + np.cumsum(recurs) - 1
        ids.append(new_ids[inverse[recurs[inverse]]])
        heads, lasts = np.divmod(distinct[recurs], len(clusters))
        candidates += [candidates[a] + clusters[b] for a, b in zip(heads, lasts, strict=True)]

    start = np.concatenate(starts)
    lengths = np.repeat(np.arange(1, len(starts) + 1), list(map(len, starts)))
    return _Lattice(
        candidates,
        runs,
        start,
        lengths,
        np.concatenate(ids),
        np.array(sentence_of_run)[runs.owners[start]],
        _LENGTH_PRIORS[script[start], lengths - 1],
    )


def _branching_entropy(lattice: _Lattice) -> np.ndarray:
    """For each edge, the entropy of the clusters that precede and follow its candidate.

    The mean for candidates of that length is taken off.
    """
    runs, size = lattice.runs, len(lattice.runs.ids)
    position = runs.positions[lattice.start]
    is_last = position + lattice.length == runs.lengths[runs.owners[lattice.start]]
    entropy = np.zeros(len(lattice.candidates))
    for offset, at_boundary in ((-1, position == 0), (lattice.length, is_last)):
        neighbour = runs.ids.take(lattice.start + offset, mode="clip")
        neighbour[at_boundary] = size + lattice.start[at_boundary]  # no two boundaries are alike
        keys, counts = np.unique(lattice.candidate * 2 * size + neighbour, return_counts=True)
        candidate = keys // (2 * size)
        share = counts / np.bincount(candidate, counts)[candidate]
        entropy -= np.bincount(candidate, share * np.log(share))
    length = np.zeros(len(entropy), dtype=np.int64)
    length[lattice.candidate] = lattice.length - 1
    entropy -= (np.bincount(length, entropy) / np.bincount(length))[length]
    return entropy[lattice.candidate]


def _partner_rates(lattice: _Lattice, translations: Sequence[Sequence[str]]) -> np.ndarray:
    """For each edge, the weight of one co-occurrence of its candidate and partner elsewhere.

    That is 0 where the translation lacks the partner. A string's partner is the word with the
    highest Dice coefficient, counting only the co-occurrences beyond those of chance.
    """
    words, spellings = number_tokens(translations)
    if not spellings:
        return np.zeros(len(lattice.start))
    size = len(lattice.candidates)
    word_in = incidence(words.owners, words.ids, (len(words), len(spellings)))
    candidate_in = incidence(lattice.candidate, lattice.sentence, (size, len(words)))
    word_in, candidate_in = word_in.astype(np.int32), candidate_in.astype(np.int32)
    word_counts, candidate_counts = word_in.sum(axis=0), candidate_in.sum(axis=1)

    partner, dice = np.zeros(size, dtype=np.int64), np.zeros(size)
    for first in range(0, size, _BLOCK):
        shared = (candidate_in[first : first + _BLOCK] @ word_in).tocoo()
        twice = shared.data > 1
        row, word, together = shared.row[twice] + first, shared.col[twice], shared.data[twice]
        by_chance = candidate_counts[row] * (word_counts[word] / len(words))
        score = 2 * (together - by_chance) / (candidate_counts[row] + word_counts[word])
        np.maximum.at(dice, row, score)
        best = score == dice[row]
        np.maximum.at(partner, row[best], word[best])
    rate = np.where(dice > _LEAST_DICE, dice**2 / word_counts[partner], 0)
    return rate[lattice.candidate] * word_in[lattice.sentence, partner[lattice.candidate]]


def _posteriors(lattice: _Lattice, weights: np.ndarray) -> np.ndarray:
    """The probability that each edge is a word, by the forward-backward algorithm."""
    runs, log_weights = lattice.runs, np.log(weights)
    run, position = runs.owners[lattice.start], runs.positions[lattice.start]
    origin = lattice.start + run  # a run of n clusters has n + 1 nodes
    end = origin + lattice.length
    first_nodes = runs.starts + np.arange(len(runs))
    last_nodes = first_nodes + runs.lengths
    forward, backward = np.full((2, last_nodes[-1] + 1), -np.inf)
    forward[first_nodes] = backward[last_nodes] = 0
    order = np.argsort(position.astype(np.int16), kind="stable")
    steps = np.split(order, np.cumsum(np.bincount(position))[:-1])  # the edges from each position
    for edges in steps:
        np.logaddexp.at(forward, end[edges], forward[origin[edges]] + log_weights[edges])
    for edges in reversed(steps):
        np.logaddexp.at(backward, origin[edges], backward[end[edges]] + log_weights[edges])
    return np.exp(forward[origin] + log_weights + backward[end] - forward[last_nodes][run])
