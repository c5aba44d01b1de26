"""The logistic regressions that are fitted on labels: function words, termhood and stems.

A label names an item of one side of a corpus: a word, an n-gram's tokens, or two words whose stems
might be one. The item's features are measured anew in each fit.
"""

import csv
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.fitting import fit_logistic
from lexbridge.experiments.genre_corpora import linked_text, prepared_text
from lexbridge.formats.sources import Source, read_lines, stream_lines
from lexbridge.lexicon.headwords import group_forms
from lexbridge.lexicon.linked import LinkedText, function_features
from lexbridge.lexicon.morphology import Stems
from lexbridge.lexicon.termhood import ENGLISH, WITHOUT_ENGLISH, count_everyday_english
from lexbridge.lexicon.terms import find_candidates
from lexbridge.settings.config import Fitting, GenreCorpus
from lexbridge.settings.corpus import Tokenizing
from lexbridge.settings.methods import AlignerSettings
from lexbridge.weights import Features, Weights

log = logging.getLogger(__name__)

Measured = tuple[Features, Callable[[str], int | None]]  # the function gives an item's row in them

# A threshold maximises F-beta on the labels. The worse errors are to take a content word for a
# function word, as it then begins and ends no term, and to leave a term off the list.
_BETAS = {"function_words": 0.5, "termhood": 2, "stems": 1}
_TERMHOOD_RIDGE = 15  # many of its features say nearly the same


class Label(NamedTuple):
    item: str
    is_right: bool
    weight: float  # how many items of its side it stands for


Labels = Mapping[tuple[str, str], Sequence[Label]]  # by corpus and language


class Examples(NamedTuple):
    """Each array is [examples]."""

    features: Features
    labels: np.ndarray
    importance: np.ndarray


def fit(
    corpora: dict[str, GenreCorpus],
    tokenizing: Tokenizing,
    aligner: AlignerSettings,
    fitting: Fitting,
    sources: list[dict[str, str]],
    seed: int,
    files: list[Path],
    labels: list[Path],
    function_words: Path,
    termhood: Path,
    stems: Path,
) -> None:
    """Each model's features depend on the models before it."""
    texts = link_corpora(corpora, files, tokenizing, aligner, seed)
    label_files = {path.stem: path for path in labels}
    outputs = {"function_words": function_words, "stems": stems, "termhood": termhood}
    fitted: dict[str, Weights] = {}
    for model, out in outputs.items():
        examples = collect(model, read_labels(label_files[model]), texts, fitted)
        fitted[model] = fit_model(model, examples, fitting, sources)
        fitted[model].save(out)


def link_corpora(
    corpora: Mapping[str, GenreCorpus],
    files: Sequence[Path],
    tokenizing: Tokenizing,
    aligner: AlignerSettings,
    seed: int,
) -> list[tuple[str, LinkedText]]:
    """Each corpus and its samples, with its name. `files` are the corpora's, sorted by name."""
    names = sorted({name for corpus in corpora.values() for name in corpus.files})
    path_of = dict(zip(names, files, strict=True))
    texts = []
    for name, corpus in corpora.items():
        languages, paths = corpus.languages, [path_of[file] for file in corpus.files]
        for size in (corpus.sentences, *corpus.samples):
            prepared = prepared_text(languages, paths, tokenizing, seed, corpus.members, size)
            texts.append((name, linked_text(prepared, languages, aligner)[0]))
    return texts


def read_labels(path: Path) -> Labels:
    lines = (line for line in read_lines(path) if not line.startswith("#"))
    labels = defaultdict(list)
    try:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            label = Label(row["item"], {"0": False, "1": True}[row["label"]], float(row["weight"]))
            labels[row["corpus"], row["language"]].append(label)
    except (KeyError, TypeError, ValueError):
        raise LexbridgeError(
            f"{path} needs the columns corpus, language, item, label (0 or 1) and weight."
        ) from None
    return dict(labels)


def collect(
    model: str,
    labels: Labels,
    texts: Sequence[tuple[str, LinkedText]],
    fitted: Mapping[str, Weights],
) -> Examples:
    """The labelled items that are candidates in the `texts`, each of which has its corpus's name.

    The weights are scaled so that a side counts as much as it has examples.
    """
    parts = []
    for name, text in texts:
        sides = [labels.get((name, side.language), ()) for side in (text.source, text.target)]
        if not any(sides):
            continue
        for listed, (features, row_of) in zip(sides, _MEASURES[model](text, fitted), strict=True):
            found = [(row, label) for label in listed if (row := row_of(label.item)) is not None]
            if found:
                rows = [row for row, _ in found]
                chosen = {feature: values[rows] for feature, values in features.items()}
                answers = np.array([label.is_right for _, label in found])
                weights = np.array([label.weight for _, label in found])
                parts.append(Examples(chosen, answers, weights / weights.mean()))
    if len({answer for part in parts for answer in part.labels.tolist()}) < 2:
        raise LexbridgeError(
            f"{model}.tsv needs both right and wrong items that occur in `labels.corpora`."
        )
    return Examples(
        {name: np.concatenate([p.features[name] for p in parts]) for name in parts[0].features},
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.importance for part in parts]),
    )


def fit_model(
    model: str, examples: Examples, fitting: Fitting, sources: Sequence[Mapping[str, str]]
) -> Weights:
    if model == "termhood":
        weights = _fit_termhood(examples, fitting, sources)
    else:
        weights = fit_logistic(*examples, fitting, sources)
    probabilities = expit(weights.logits(examples.features))
    threshold = best_threshold(probabilities, examples.labels, examples.importance, _BETAS[model])
    log.info("%s: %d examples, threshold %.2f", model, len(probabilities), threshold)
    return replace(weights, arrays={**weights.arrays, "threshold": np.array([threshold])})


def _fit_termhood(
    examples: Examples, fitting: Fitting, sources: Sequence[Mapping[str, str]]
) -> Weights:
    """Every labelled text has English. Fitted without its features, they serve the other pairs.

    Items were drawn by their features alone, so softer weights bias nothing and waste fewer.
    """
    features, labels, importance = examples
    plain = {name: values for name, values in features.items() if not name.startswith(ENGLISH)}
    whole, other = (
        fit_logistic(chosen, labels, np.sqrt(importance), fitting, sources, _TERMHOOD_RIDGE)
        for chosen in (features, plain)
    )
    arrays = {name + WITHOUT_ENGLISH: array for name, array in other.arrays.items()}
    return replace(whole, arrays={**whole.arrays, **arrays})


def everyday_english(member: str, sources: list[dict[str, str]], archive: Path, out: Path) -> None:
    """Count the words of a general English text, which is a member of the archive."""
    split, numbers = Tokenizer("words", "en"), dict[str, int]()
    with Source(archive, member).open() as stream:
        lines = stream_lines(stream, member, None, "")
        tokens = (token for line in lines for token in split(line))
        ids = np.array([numbers.setdefault(token, len(numbers)) for token in tokens])
    count_everyday_english(list(numbers), ids, sources).save(out)


def best_threshold(
    probabilities: np.ndarray, labels: np.ndarray, importance: np.ndarray, beta: float
) -> float:
    """The probability from which to say yes, for the highest F-beta."""
    order = np.argsort(-probabilities)
    chosen, right = np.cumsum(importance[order]), np.cumsum((importance * labels)[order])
    f_beta = (1 + beta**2) * right / (beta**2 * right[-1] + chosen)
    return float(probabilities[order][f_beta.argmax()])


def _words(text: LinkedText, _: Mapping[str, Weights]) -> Iterator[Measured]:
    for direction in (text, text.reversed()):
        rows = {word: number for number, word in enumerate(direction.source.words)}
        yield function_features(direction), rows.get


def _ngrams(text: LinkedText, fitted: Mapping[str, Weights]) -> Iterator[Measured]:
    """A label may name any form of an n-gram."""
    for candidates in find_candidates(text, fitted=fitted):
        found, source = candidates.found, candidates.source
        form = source.form_numbers(found)
        row = np.empty(form.max(initial=-1) + 1, int)
        row[form] = np.searchsorted(candidates.ngrams, found.ngram)
        spelt = source.spell(replace(found, ngram=form))
        rows = {" ".join(tokens): int(row[number]) for number, (_, tokens) in spelt.items()}
        yield candidates.features, rows.get


def _stem_pairs(text: LinkedText, fitted: Mapping[str, Weights]) -> Iterator[Measured]:
    stems = group_forms(text, fitted["function_words"], joining=None)[0]
    yield _pairs_of_side(text.source.words, stems[0])
    yield _pairs_of_side(text.target.words, stems[1])


def _pairs_of_side(words: Sequence[str], stems: Stems) -> Measured:
    stem_of = dict(zip(words, stems.of_word.tolist(), strict=True))
    pairs = zip(stems.pairs.first.tolist(), stems.pairs.second.tolist(), strict=True)
    rows = {frozenset(pair): row for row, pair in enumerate(pairs)}
    return stems.features, lambda item: rows.get(frozenset(map(stem_of.get, item.split())))


_MEASURES = {"function_words": _words, "termhood": _ngrams, "stems": _stem_pairs}
