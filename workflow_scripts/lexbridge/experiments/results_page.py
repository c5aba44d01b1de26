"""The page of a results folder: whatever has been built in it."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from lexbridge.alignment.aligner import load_aligner
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import Model
from lexbridge.experiments.papers import published_ablation
from lexbridge.experiments.runs import Row
from lexbridge.experiments.tables import (
    SYNTHETIC,
    DataKind,
    best_cells,
    merged_sidecars,
    pivot,
    read_json,
    read_table,
    rounded,
)
from lexbridge.formats.tables import unguard_formula
from lexbridge.lexicon.induction import model_entries
from lexbridge.reports.dictionary_block import searchable
from lexbridge.reports.lexicon_page import alignment_grids, shared_space
from lexbridge.reports.page import (
    Block,
    Cell,
    Section,
    example_blocks,
    flat_settings,
    history_of,
    learning_curves,
    picture,
    table,
    write_page,
)
from lexbridge.settings.config import DataSource, source_of

log = logging.getLogger(__name__)

_PUBLISHED = "The papers' figures come from other data and larger models, so they are only a guide."
_LEGEND = (
    "Bold marks the highest score in a column, even if its lead is too small to be significant. "
    "Below a score is its 95% interval: Wilson's for P@1, and a bootstrap's for BLEU and AER. It "
    "shows how much the score depends on the test set, not how much another training run would "
    "differ."
)
_CURVE = (
    "P@1 in % by the number of training verses. Each column has its own test words, and more "
    "verses bring rarer and harder ones: compare within a column, not along a row."
)
_GENRES = {
    "translated": "Other kinds of text: P@1 in % on the words that are seen twice or more and are "
    "translated, not copied. `words` counts them. `links` is our aligner alone, `quick` adds the "
    "ranker, and `lexbridge` a neural model. `eflomal_ranked` is eflomal's links under our ranker.",
    "common": "The same, on the words that are seen 10 times or more.",
    "seen_once": "The same, where the word or each of its listed translations is seen only once.",
    "kept": "The same, on names and codes, which should get themselves first.",
    "near_0.9": "Of the first candidates that score from 0.85 to 0.95, the % that are right.",
    "calibration_error": "The mean gap between a score and the share that is right, in points. "
    "Lower is better.",
}
_SPACES = (
    "The linear map and LLM. A `distance` is 0 if the base's table is a rotation of the CBoW "
    "vectors, and near 1 if it is unrelated. `scale` is the ratio of their sizes."
)
_PRETRAINED = (
    "Adapting published models. `over fine tuning` is the lead in BLEU over plain fine-tuning, and "
    "`p value` is that of a paired bootstrap test of it."
)
_TWO_DECIMALS = [
    *("bleu", "bleu_interval", "over_fine_tuning", "length_ratio", "dev_loss", "time_over_plain"),
    *("source_distance", "target_distance", "source_scale", "target_scale"),
]
_DECIMALS = {"p_value": 3} | dict.fromkeys(_TWO_DECIMALS, 2)  # other columns have one


def results_page(
    data: DataKind,
    rows: list[Row],
    columns: list[str],
    methods: list[str],
    systems: list[str],
    shown_methods: list[str],
    seed: int,
    csls_k: int,
    sources: dict[str, DataSource],
    out: Path,
) -> None:
    """`columns` orders Table 1, and a place in `methods` or `systems` gives each its colour.

    A set's lexicon and vectors come from the first of `shown_methods` that was trained on it.
    """
    folder = out.parent
    sidecars = [*folder.glob("columns/*.provenance.json"), *folder.glob("*.provenance.json")]
    sidecar = merged_sidecars(sorted(sidecars))
    sections = [
        Section("Lexicon scores", list(_lexicon_scores(folder, columns, sidecar))),
        Section("Translation scores", list(_translation_scores(folder))),
        Section("Translations", list(_examples(folder / "table4.csv"))),
        *_language_pairs(folder, rows, shown_methods, seed, csls_k),
        Section("Learning curves", list(_curves(folder, seed, methods, systems))),
        Section("Data, licences and settings", list(_sources(folder, sidecar, sources))),
    ]
    notes = [_PUBLISHED if data == "real" else SYNTHETIC, _LEGEND]
    write_page(out, "lexbridge results", notes, sections)
    log.info("written to %s", out.absolute())


def score_table(long: pd.DataFrame, down: str, across: str, decimals: int, caption: str) -> Block:
    """The means of the columns `score`, `low`, `high` and `published`, four to a cell.

    If a cell averages several values of `pair`, their errors count as independent, which narrows
    its interval by the root of their number. Seeds share their test set, so they don't narrow it.
    """
    pairs = long.groupby([down, across])["pair"].transform("nunique") if "pair" in long else 1
    score = pd.to_numeric(long["score"])
    for end in ("low", "high"):
        margin = pd.to_numeric(long[end]) - score
        long = long.assign(**{end: score + margin / pairs**0.5})
    means, lows, highs, published = (
        pivot(long, down, across, value, decimals)
        for value in ("score", "low", "high", "published")
    )
    intervals = (lows + "–" + highs).mask(lows == "", "")
    parts = (part.to_numpy() for part in (means, intervals, published, best_cells(means)))
    body = ([name, *map(Cell, *row)] for name, *row in zip(means.index, *parts, strict=True))
    return table([down, *means.columns], body, caption)


def _lexicon_scores(
    folder: Path, order: Sequence[str], sidecar: Mapping[str, Any]
) -> Iterator[Block]:
    def scores(long: pd.DataFrame, across: str, title: str) -> Block:
        long = long[long["scored_on"] == "test"].rename(
            columns={"p_at_1": "score", "p_at_1_low": "low", "p_at_1_high": "high"}
        )
        long = long.assign(published=long.get("published_p_at_1", ""))
        return score_table(long, "method", across, 1, title)

    built = {path.stem: path for path in sorted(folder.glob("columns/*.csv"))}
    if columns := [built[name] for name in dict.fromkeys([*order, *built]) if name in built]:
        long = pd.concat(map(read_table, columns), ignore_index=True)
        yield scores(long, "pair", "Wada et al., Table 1: P@1 in % on the test words.")
    for long in _if_built(folder / "table2_long.csv"):
        sets = sidecar["settings"]["language_sets"]
        long["published_p_at_1"] = [
            published_ablation(method, sets[name]["languages"]) if data == "real" else None
            for method, name, data in long[["method", "language_set", "data"]].to_numpy()
        ]
        title = "Wada et al., Table 2: each ablation's mean P@1 over the pairs of a set."
        yield scores(long, "language_set", title)
    for long in _if_built(folder / "curve.csv"):
        test = long[long["scored_on"] == "test"]
        words = test.groupby("verses")["words"].agg(lambda counts: "/".join(counts.unique()))
        long["verses"] += " verses, " + long["verses"].map(words) + " test words"
        yield scores(long, "verses", _CURVE)
    for rows in _if_built(folder / "genres.csv"):
        yield from _genres(rows)
    yield from _listed(folder / "terms.csv", "Terms, scored against glossaries.")
    yield from _listed(folder / "sentence_alignment.csv", "Sentence alignment: strict F1 in %.")
    for rows in _if_built(folder / "alignment.csv"):
        figures = rows.map(rounded, decimals=1)
        body = [
            [
                *row[["gold", "method"]],
                Cell(row["aer"], f"{row['aer_low']}–{row['aer_high']}"),
                *row[["precision", "recall", "cpu_seconds"]],
            ]
            for _, row in figures.iterrows()
        ]
        header = ["gold", "method", "AER", "precision", "recall", "CPU seconds"]
        yield table(header, body, "Word alignment, in %: a lower error rate (AER) is better.")


def _genres(rows: pd.DataFrame) -> Iterator[Block]:
    """A table for each score, of the methods that were run. All but the first are folded."""
    for number, (score, part) in enumerate(rows.groupby("score", sort=False)):
        shown = part.drop(columns=["genre", "score", "data"]).map(rounded, decimals=1)
        shown = shown.loc[:, (shown != "").any()]
        caption = _GENRES.get(str(score), str(score))
        yield table(list(shown.columns), shown.to_numpy(), caption, folded=number > 0)


def _translation_scores(folder: Path) -> Iterator[Block]:
    for name, across, title in [
        ("table3", "level", "Sato et al., Table 3: BLEU on the test set."),
        ("projections", "level", "Ways to embed a new vocabulary: BLEU on the dev set."),
        ("figure3", "pairs", "Sato et al., Figure 3: BLEU by the number of in-domain pairs."),
    ]:
        for long in _if_built(folder / f"{name}_long.csv"):
            bleu, margin = pd.to_numeric(long["bleu"]), pd.to_numeric(long["bleu_interval"])
            long = long.assign(score=bleu, low=(bleu - margin).clip(0), high=bleu + margin)
            long = long.assign(published=long["published_bleu"])
            yield score_table(long, "system", across, 2, title)
    if (figure := folder / "figure3.png").exists():
        yield picture(figure.read_bytes(), "Figure 3: BLEU against the number of in-domain pairs.")
    yield from _listed(folder / "spaces.csv", _SPACES)
    yield from _listed(folder / "pretrained.csv", _PRETRAINED)


def _examples(path: Path) -> Iterator[Block]:
    for examples in _if_built(path):
        sentences = {
            f"Test sentence {line}. Marked terms are not in the source domain.": [
                (system, unguard_formula(text), unguard_formula(terms).split())
                for system, text, terms in rows[["system", "text", "new_terms"]].to_numpy()
            ]
            for line, rows in examples.groupby("line", sort=False)
        }
        yield from example_blocks(sentences)


def _language_pairs(
    folder: Path, rows: Sequence[Row], methods: Sequence[str], seed: int, csls_k: int
) -> list[Section]:
    """One pair of each set, by the first of `methods` that has been trained on the set."""
    spaces, lexicons, grids, seen = [], [], [], set()
    for name, set_rows in groupby(rows, lambda row: row.language_set):
        models = (folder / f"embeddings/{m}/{name}/seed{seed}/model.safetensors" for m in methods)
        model = next((path for path in models if path.exists()), None)
        pairs = [row.pair for row in set_rows if row.pair not in seen]
        if not model or not pairs:
            continue
        seen.add(pairs[0])
        source, target = pairs[0].split("-")
        pair, work = (source, target), folder / "work/sets" / name
        trained = Model.load(model)
        entries = model_entries(trained, pair, csls_k)
        views = [searchable(pair, entries)]
        views += shared_space(pair, entries, [trained.vectors_of(code) for code in pair])
        named = [Block(v.kind, v.content, f"{model.parts[-4]}, {v.caption}") for v in views]
        lexicons += named[:1]
        spaces += named[1:]
        if (aligners := work / "aligner/aligner.safetensors").exists():
            corpus = Corpus.load(work / "all_words.safetensors")
            aligner = load_aligner(aligners, pair)
            if list(aligner.words) == [corpus.words[code] for code in pair]:  # or it is stale
                grids += alignment_grids(pair, corpus, aligner)
    return [
        Section("Shared space", spaces),
        Section("Lexicons", lexicons),
        Section("Alignments", grids),
    ]


def _curves(
    folder: Path, seed: int, methods: Sequence[str], systems: Sequence[str]
) -> Iterator[Block]:
    pictures: dict[str, dict[str, Any]] = defaultdict(dict)
    for path in sorted(folder.glob(f"embeddings/*/*/seed{seed}/training.json")):
        method, name = path.parts[-4:-2]
        pictures[f"The language set {name}."][method] = history_of(read_json(path))
    lexicon_titles = set(pictures)
    for path in sorted(folder.glob(f"translation/*/*/*/seed{seed}/training.json")):
        system, level, pairs = path.parts[-5:-2]
        title = f"Translation at {level} level, with {pairs} in-domain pairs."
        pictures[title][system] = read_json(path)["history"]
    for title, runs in pictures.items():
        caption = f"{title} Losses can be compared only under one objective and vocabulary."
        order = methods if title in lexicon_titles else systems
        yield from learning_curves(runs, "dev_loss", caption, order)


def _sources(
    folder: Path, sidecar: Mapping[str, Any], sources: Mapping[str, DataSource]
) -> Iterator[Block]:
    if not sidecar:
        return
    files = [
        [
            "/".join(Path(path).parts[-2:]),
            *_credit(path, sidecar["data"], sources),
            hashes["sha256"][:12],
        ]
        for path, hashes in sorted(sidecar["inputs"].items())
    ]
    caption = "Inputs. The source and licence are those of the default download of that name."
    yield table(["file", "source", "licence", "SHA-256"], files, caption)
    domains = ["quantity", "source_domain", "target_domain"]
    yield from _listed(folder / "corpus_stats.csv", "The two domains.", domains)
    for compared in _if_built(folder / "hyperparameters.csv"):
        shown = compared.drop(columns="differs")
        yield table(
            list(shown.columns), shown.to_numpy(), "Settings beside the papers'.", folded=True
        )
    settings = flat_settings(sidecar["settings"])
    yield table(["setting", "value"], settings.items(), "All settings.", folded=True)
    yield table(["package", "version"], sidecar["versions"].items(), "Versions.", folded=True)
    metrics = sidecar.get("metrics", {})
    yield table(["score", "signature"], metrics.items(), "How each was scored.", folded=True)


def _credit(path: str, data: DataKind, sources: Mapping[str, DataSource]) -> tuple[str, str]:
    if data == "synthetic":
        return "Generated by lexbridge", "MIT"
    # A sidecar doesn't say where the data folder ends.
    names = ("/".join(Path(path).parts[-depth:]) for depth in (3, 2, 1))
    source = next(filter(None, (source_of(name, sources) for name in names)), None)
    return (source.credit, source.licence) if source else ("", "")


def _listed(path: Path, caption: str, columns: Sequence[str] = ()) -> Iterator[Block]:
    """A table's rows as they are, with all its columns or just these."""
    for rows in _if_built(path):
        shown = rows[list(columns)] if columns else rows.drop(columns="data", errors="ignore")
        header = [name.replace("_", " ") for name in shown.columns]
        figures = [
            [rounded(c, _DECIMALS.get(name, 1)) for c in shown[name]] for name in shown.columns
        ]
        yield table(header, zip(*figures, strict=True), caption)


def _if_built(path: Path) -> list[pd.DataFrame]:
    """The table, or nothing if it is absent or has no rows."""
    return [rows] if path.exists() and not (rows := read_table(path)).empty else []
