"""Grouping the forms of a word, in languages that inflect at a word's start, its end, or both.

Each word is a prefix, a stem and a suffix, and its stem accounts for its translations. All three
are learned together by expectation maximisation, with each word judged by the other words alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

P = {
    "iters": 8,
    "stem_char": 2,
    "affix_char": 4,
    "a_stem": 1.0,
    "a_affix": 0.003,
    "beta": 2,
    "gamma": 0.7,
    "eps": 0.8,
    "min": 3,
    "init": 2,
    "top": 3,
    "size": 1.0,
    "epow": 0.5,
    "short": 0.1,
    "off": -1,
    "tau": 2,
    "ptau": 40,
    "ranks": 2,
    "share": 0.25,
    "mlen": 3,
    "frac": 0.5,
    "theta": 0.47,
    "w": 0.4,
    "cut": 2,
    "k": 1.0,
    "sm": 2,
    "pfx": 0.25,
    "old": 0,
    "all": 0,
    "hi": 0.25,
    "shortpen": 0,
}
_LONGEST_WORD = 30  # letters; a longer one stays alone


@dataclass(frozen=True)
class _Splits:
    """The ways to cut words into three parts, in order of the words. Equal parts share a number."""

    word: np.ndarray  # [splits]
    parts: np.ndarray  # [3, splits] the prefix, stem and suffix
    lengths: np.ndarray  # [3, splits]


def group_forms(words: Sequence[str], counts: np.ndarray, translations: csr_array) -> np.ndarray:
    """A number for each word, which its other forms share.

    `translations` is [words, the other language's words or groups]: the links of each word.
    """
    groups = -1 - np.arange(len(words))
    chosen = np.flatnonzero(
        [
            1 < len(word) <= _LONGEST_WORD and not any(map(str.isdigit, word)) and word[0].isalpha()
            for word in words
        ]
    )
    if len(chosen):
        splits = _splits([words[n] for n in chosen])
        groups[chosen] = _best_stems(
            splits, counts[chosen], translations[chosen], [words[n] for n in chosen]
        )
    return np.unique(groups, return_inverse=True)[1]


def _splits(words: Sequence[str]) -> _Splits:
    """Each word whole, and each cut whose stem some other word holds too."""
    sizes = np.array(list(map(len, words)))
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32).astype(np.int64)
    owner = np.repeat(np.arange(len(words)), sizes)
    firsts = np.cumsum(sizes) - sizes
    position = np.arange(len(letters)) - firsts[owner]
    room = sizes[owner] - position

    # numbers[length, place] is the number of the substring there; 0 is the empty one.
    numbers = np.zeros((sizes.max() + 1, len(letters) + 1), dtype=np.int32)
    starts, used, found = np.arange(len(letters)), 1, []
    for length in range(1, sizes.max() + 1):
        starts = starts[room[starts] >= length]
        keys = numbers[length - 1, starts].astype(np.int64) << 21 | letters[starts + length - 1]
        _, inverse, repeats = np.unique(keys, return_inverse=True, return_counts=True)
        numbers[length, starts] = used + inverse
        used += len(repeats)
        is_stem = (repeats[inverse] > 1) & (length >= P["min"]) | (sizes[owner[starts]] == length)
        found.append(starts[is_stem])
    start = np.concatenate(found)
    length = np.repeat(np.arange(1, len(found) + 1), list(map(len, found)))
    order = np.argsort(owner[start], kind="stable")
    start, length = start[order], length[order]
    lengths = np.stack([position[start], length, room[start] - length])
    places = np.stack([firsts[owner[start]], start, start + length])
    return _Splits(owner[start], numbers[lengths, places], lengths)


def _best_stems(splits: _Splits, counts: np.ndarray, translations: csr_array, words) -> np.ndarray:
    size, word = len(counts), splits.word
    targets, shares = _main_translations(translations, counts)
    background = np.bincount(targets.ravel(), shares.ravel()) / max(shares.sum(), 1) + 1e-9
    split, rank = np.nonzero(shares[word])
    target, share = targets[word[split], rank], shares[word[split], rank]
    _, pair = np.unique(
        splits.parts[1, split].astype(np.int64) * len(background) + target, return_inverse=True
    )
    linked = shares.sum(axis=1)[word]
    noise = (P["eps"] / counts ** P["epow"])[word]
    costs = np.array([P["affix_char"], P["stem_char"], P["affix_char"]])[:, None]
    alphas = np.array([P["a_affix"], P["a_stem"], P["a_affix"]])[:, None]
    novel = alphas * size * np.exp(-costs * splits.lengths)
    novel[1] *= np.exp(P.get("off", 0))

    def by_others(numbers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.maximum(np.bincount(numbers, weights)[numbers] - weights, 0)

    def normalised(weights: np.ndarray) -> np.ndarray:
        return weights / np.bincount(word, weights)[word]

    posterior = normalised(
        np.exp(P["init"] * splits.lengths[1] - P.get("pre", 0) * (splits.lengths[0] > 0))
    )
    allowed = np.ones(len(word))
    for iteration in range(P["iters"]):
        if iteration == 3:
            prefixed = posterior[splits.lengths[0] > 0].sum() / size
            if P.get("v"):
                print(prefixed)
            if prefixed < P["pfx"]:
                allowed = 1.0 * (splits.lengths[0] == 0)
        weights = allowed.copy()
        for side in (0, 2):
            weights *= (by_others(splits.parts[side], posterior) + novel[side]) ** (
                P.get("apow", 1) if iteration > P.get("from", 3) else 1
            )
        members = by_others(splits.parts[1], posterior)
        met = by_others(pair, posterior[split] * share) / background[target]
        mass = by_others(splits.parts[1], posterior * linked)
        fit = (np.bincount(split, share * met, len(word)) + P["beta"] * linked) / (mass + P["beta"])
        fit = (noise + (1 - noise) * fit / np.maximum(linked, 1e-9)) * (linked > 0) + (linked == 0)
        short = np.where(splits.lengths[1] <= 3, P["short"] ** (4.0 - splits.lengths[1]), 1)
        weights *= members ** P["size"] * fit ** P["gamma"] * short + novel[1]
        posterior = normalised(weights) * P.get("step", 1) + posterior * (1 - P.get("step", 1))
    best = np.lexsort((-posterior, word))
    best = best[np.searchsorted(word, np.arange(size))]
    stems = np.unique(splits.parts[1, best], return_inverse=True)[1]
    usual = (by_others(splits.parts[0], posterior) >= P["ptau"]) & (
        by_others(splits.parts[2], posterior) >= P["tau"]
    )
    usual &= splits.lengths[1] >= np.maximum(P["mlen"], P["frac"] * splits.lengths[1, best][word])
    membership = csr_array((np.ones(size), (stems, np.arange(size))))
    weight = np.sqrt(counts)
    pooled = csr_array(
        ((shares * weight[:, None]).ravel(), (np.repeat(stems, P["top"]), targets.ravel()))
    )
    main, main_share = _main_translations(pooled, (membership @ weight + P.get("plus", 0)) / 0.7)
    keys, owners = [], []
    for rank in range(P.get("ranks", 1)):
        ok = usual & (main_share[stems[word], rank] >= P["share"])
        owners.append(stems[word[ok]])
        keys.append(splits.parts[1, ok].astype(np.int64) * len(background) + main[owners[-1], rank])
    owners, keys = np.concatenate(owners), np.concatenate(keys)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    from scipy.sparse.csgraph import connected_components

    n = len(main)
    left, right = owners[: len(owners) * P["old"]], owners[first][inverse][: len(owners) * P["old"]]
    strings = [""] * n
    for w, st, (i, ln) in zip(
        words, stems.tolist(), splits.lengths[:2, best].T.tolist(), strict=False
    ):
        strings[st] = w[i : i + ln]
    index = {}
    for number, stem in enumerate(strings):
        index.setdefault(stem, []).append((number, ""))
        if len(stem) > 3:
            index.setdefault(stem[:-1], []).append((number, stem[-1]))
    child, parent, change, changes, plen = [], [], [], {}, []
    prefixing = allowed.all()
    for number, stem in enumerate(strings):
        for i in range(len(stem) - 2 if prefixing else 1):
            for j in range(i + 2 + (i > 0), len(stem) + 1):
                for other, lost in index.get(stem[i:j], ()):
                    if (
                        other != number
                        and not (lost and lost == stem[j : j + 1])
                        and not (lost and j == len(stem) and not i)
                    ):
                        child.append(number), parent.append(other), plen.append(j - i)
                        change.append(
                            changes.setdefault(
                                (stem[:i], lost, stem[j : j + P.get("cut", 9)]), len(changes)
                            )
                        )
    child, parent, change, plen = map(np.array, (child, parent, change, plen))
    norm = np.sqrt(main_share / np.maximum(main_share.sum(axis=1, keepdims=True), 1e-9))
    same = main[child][:, :, None] == main[parent][:, None, :]
    sim = (same * norm[child][:, :, None] * norm[parent][:, None, :]).sum(axis=(1, 2))
    amount = membership @ (weight * shares.sum(axis=1))
    least = np.minimum(amount[child], amount[parent])
    sure = least / (least + P["k"])
    good = np.minimum(sim / P["hi"], 1)
    rate = by_others(change, sure * good) / (by_others(change, sure) + P["sm"])
    score = (
        sure * P.get("w", 0.6) * good
        + (1 - sure * P.get("w", 0.6)) * rate
        - P["shortpen"] * np.maximum(4 - plen, 0)
    )
    order = np.lexsort((-score, child))
    if not P["all"]:
        order = order[np.unique(child[order], return_index=True)[1]]
    order = order[score[order] > P["theta"]]
    left, right = np.concatenate([left, child[order]]), np.concatenate([right, parent[order]])
    return connected_components(
        csr_array((np.ones(len(left)), (left, right)), shape=(n, n)), directed=False
    )[1][stems]


def _main_translations(
    translations: csr_array, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's commonest translations, and their shares of its links: both [words, 3]."""
    links = translations.tocoo()
    order = np.lexsort((links.col, -links.data, links.row))
    row, column, count = links.row[order], links.col[order], links.data[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    kept = (rank < P["top"]) & (count > 0.02 * counts[row])
    targets, shares = np.zeros((len(counts), P["top"]), np.int64), np.zeros((len(counts), P["top"]))
    targets[row[kept], rank[kept]], shares[row[kept], rank[kept]] = column[kept], count[kept]
    return targets, shares / np.maximum(shares.sum(axis=1), counts * 0.7 + 1e-9)[:, None]
