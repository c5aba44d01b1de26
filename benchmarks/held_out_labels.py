"""How well function words and terms are told in a genre that the fit has not seen.

    python benchmarks/held_out_labels.py docs/tables

Each genre's labels are scored with weights that were fitted on the others', and count by their
sampling weights. This writes held_out_labels.csv and termhood_calibration.csv.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from lexbridge.experiments.labelled import collect, fit_model, link_corpora, read_labels
from lexbridge.experiments.plan import Plan
from lexbridge.pipelines.configuration import load_config

LABELS = Path(__file__).parents[1] / "configs" / "labels"
BINS = [0, 0.05, 0.2, 0.4, 0.65, 0.8, 1]


def predictions(config, texts):
    """A row for each label. The samples of a corpus, which follow it, are only fitted on."""
    corpora, parts = config.labels.corpora, []
    whole = dict(reversed(texts))
    for genre in sorted({corpus.genre for corpus in corpora.values()}):
        seen = [(name, text) for name, text in texts if corpora[name].genre != genre]
        unseen = [(name, text) for name, text in whole.items() if corpora[name].genre == genre]
        fitted = {}
        for model in ("function_words", "termhood"):
            labels = read_labels(LABELS / f"{model}.tsv")
            examples = collect(model, labels, seen, fitted)
            weights = fitted[model] = fit_model(model, examples, config.labels.fitting, [])
            features, right, weight = collect(model, labels, unseen, fitted)
            probability = expit(weights.logits(features))
            columns = {"model": model, "genre": genre, "right": right, "weight": weight}
            columns |= {"probability": probability, "chosen": probability >= weights.threshold}
            parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def percent(rows, column):
    return 100 * np.average(rows[column], weights=rows.weight)


def calibration(rows):
    shares = {"predicted": percent(rows, "probability"), "labelled": percent(rows, "right")}
    return pd.Series({"labels": len(rows)} | shares)


def scores(rows):
    precision, recall = percent(rows[rows.chosen], "right"), percent(rows[rows.right], "chosen")
    return pd.Series({**calibration(rows), "precision": precision, "recall": recall})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    config = load_config({})
    files = list(map(Path, Plan(config).labelled_files()))
    tokenizing = config.language_defaults.tokenizing
    texts = link_corpora(config.labels.corpora, files, tokenizing, config.aligner, config.data_seed)
    rows = predictions(config, texts)
    terms = rows[rows.model == "termhood"]
    names = [f"{low} to {high}" for low, high in pairwise(BINS)]
    bins = pd.cut(terms.probability, BINS, labels=names).rename("termhood")
    tables = {
        "held_out_labels": rows.groupby(["model", "genre"]).apply(scores),
        "termhood_calibration": terms.groupby(bins, observed=True).apply(calibration),
    }
    for name, table in tables.items():
        table.astype({"labels": int}).round(1).to_csv(folder / f"{name}.csv")


if __name__ == "__main__":
    main()
