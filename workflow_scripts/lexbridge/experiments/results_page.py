"""The page of a results folder: whatever has been built in it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.experiments import provenance
from lexbridge.experiments.hyperparameters import flat_settings
from lexbridge.experiments.licences import source_of
from lexbridge.experiments.published import published_ablation
from lexbridge.experiments.score_views import bleu, crossed, p_at_1, plain
from lexbridge.experiments.tables import SYNTHETIC, cell_text, read_rows
from lexbridge.lexicon.entries import model_entries
from lexbridge.lexicon.storage import load_aligner
from lexbridge.reports.curves import history_of, learning_curves, picture
from lexbridge.reports.lexicon_views import alignment_grids, searchable, shared_space
from lexbridge.reports.page import Block, Section, marked, table, write_page

_PUBLISHED = (
    "The papers' figures come from other data and larger models, so they are only a guide. "
    "Intervals are 95%."
)


def write_results_page(path: Path, settings: Mapping[str, Any]) -> None:
    folder = path.parent
    record = provenance.merge(map(_load, _sidecars(folder)))
    sections = [
        Section("Lexicon scores", _lexicon_scores(folder, settings["columns"], record)),
        Section("Translation scores", _translation_scores(folder)),
        Section("Translations", _examples(_rows(folder / "table4.csv"))),
        *_language_pairs(folder, settings),
        Section("Learning curves", list(_curves(folder, settings["seed"]))),
        Section("Data, licences and settings", _sources(folder, record)),
    ]
    note = SYNTHETIC if settings["data"] == "synthetic" else _PUBLISHED
    write_page(path, "lexbridge results", [note], sections)


def _lexicon_scores(folder: Path, order: Sequence[str], record: Mapping[str, Any]) -> list[Block]:
    def tested(*paths: Path) -> list[dict[str, Any]]:
        return [row for path in paths for row in _rows(path) if row["scored_on"] == "test"]

    columns = {name: folder / f"columns/{name}.csv" for name in order}
    columns |= {path.stem: path for path in sorted(folder.glob("columns/*.csv"))}
    first = tested(*columns.values())
    ablations = tested(folder / "table2_long.csv")
    for row in ablations:
        languages = record["settings"]["language_sets"][row["language_set"]]["languages"]
        figure = published_ablation(row["method"], languages) if row["data"] == "real" else None
        row["published_p_at_1"] = "" if figure is None else str(figure)
    scores = ("aer", "precision", "recall", "cpu_seconds")
    alignments = [
        row | {k: float(row[k]) for k in scores} for row in _rows(folder / "alignment.csv")
    ]
    return [
        *crossed(first, "pair", "method", p_at_1, "Wada et al., Table 1: P@1 in % on test words."),
        *crossed(ablations, "method", "language_set", p_at_1, "Their Table 2: ablations."),
        *crossed(tested(folder / "curve.csv"), "verses", "method", p_at_1, "P@1 by corpus size."),
        *plain(alignments, ["gold", "method", *scores], "Word alignment: a lower AER is better."),
    ]


def _translation_scores(folder: Path) -> list[Block]:
    tables = {
        "table3": ("level", "Sato et al., Table 3: BLEU on the test set."),
        "projections": ("level", "Ways to give a new vocabulary its rows: BLEU on the dev set."),
        "figure3": ("pairs", "Their Figure 3: BLEU by the number of in-domain pairs."),
    }
    blocks = [
        block
        for name, (across, caption) in tables.items()
        for block in crossed(_rows(folder / f"{name}_long.csv"), "system", across, bleu, caption)
    ]
    if (figure := folder / "figure3.png").exists():
        blocks.append(picture(figure.read_bytes(), "Figure 3."))
    return blocks


def _examples(rows: Sequence[Mapping[str, str]]) -> list[Block]:
    def shown(row: Mapping[str, str]) -> list[tuple[str, bool]]:
        return marked(cell_text(row["text"]), cell_text(row["new_terms"]).split())

    return [
        Block(
            "example",
            {"versions": [(row["system"], shown(row)) for row in own]},
            f"Test sentence {line}. Marked terms are not in the source domain.",
        )
        for line, own in groupby(rows, lambda row: row["line"])
    ]


def _language_pairs(folder: Path, settings: Mapping[str, Any]) -> list[Section]:
    """The first pair of each set, by the best method that has been trained on it."""
    spaces, lexicons, grids, seen = [], [], [], set()
    for name, rows in groupby(settings["rows"], lambda row: row["set"]):
        runs = (
            folder / f"embeddings/{m}/{name}/seed{settings['seed']}" for m in settings["methods"]
        )
        model = next((path for run in runs if (path := run / "model.safetensors").exists()), None)
        pairs = [row["pair"] for row in rows if row["pair"] not in seen]
        if not model or not pairs:
            continue
        seen.add(pairs[0])
        source, target = pairs[0].split("-")
        pair, work = (source, target), folder / "work/sets" / name
        entries = model_entries(model, pair, settings["csls_k"])
        views = [searchable(pair, entries)]
        views += shared_space(pair, entries, [load_vectors(model, code) for code in pair])
        named = [Block(v.kind, v.content, f"{model.parts[-4]}, {v.caption}") for v in views]
        lexicons += named[:1]
        spaces += named[1:]
        if (aligners := work / "aligner/aligner.safetensors").exists():
            corpus = Corpus.load(work / "all_words.safetensors")
            aligner, words = load_aligner(aligners, pair)
            if words == [corpus.vocabularies[code].words for code in pair]:  # or it is stale
                grids += alignment_grids(pair, corpus, aligner)
    return [
        Section("Shared space", spaces),
        Section("Lexicons", lexicons),
        Section("Alignments", grids),
    ]


def _curves(folder: Path, seed: int) -> Iterator[Block]:
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for path in sorted(folder.glob(f"embeddings/*/*/seed{seed}/training.json")):
        method, name = path.parts[-4:-2]
        groups[f"{name}."][method] = history_of(_load(path))
    for path in sorted(folder.glob(f"translation/*/*/*/seed{seed}/training.json")):
        system, level, pairs = path.parts[-5:-2]
        groups[f"Translation at {level} level, {pairs} in-domain pairs."][system] = _load(path)[
            "history"
        ]
    for name, runs in groups.items():
        caption = f"{name} Losses compare only under one objective and vocabulary."
        yield from learning_curves(runs, "dev_loss", caption)


def _sources(folder: Path, record: Mapping[str, Any]) -> list[Block]:
    if not record:
        return []
    origin = source_of if record["data"] == "real" else lambda _: ("Generated by lexbridge", "MIT")
    files = [
        ["/".join(Path(path).parts[-2:]), own["sha256"][:12], *origin(path)]
        for path, own in sorted(record["inputs"].items())
    ]
    caption = "Inputs. Source and licence are those of the default download of that name."
    stats = _rows(folder / "corpus_stats.csv")
    compared = _rows(folder / "hyperparameters.csv")
    return [
        table(["file", "SHA-256", "source", "licence"], files, caption),
        *plain(stats, ["quantity", "source_domain", "target_domain"], "The two domains."),
        *plain(compared, ["setting", "used", "paper"], "Settings beside the papers'.", folded=True),
        table(
            ["setting", "value"],
            flat_settings(record["settings"]).items(),
            "All settings.",
            folded=True,
        ),
        table(
            ["name", "value"],
            (record["versions"] | record.get("metrics", {})).items(),
            "Versions and metric signatures.",
            folded=True,
        ),
    ]


def _sidecars(folder: Path) -> list[Path]:
    return sorted([*folder.glob("columns/*.provenance.json"), *folder.glob("*.provenance.json")])


def _rows(path: Path) -> list[dict[str, Any]]:
    return read_rows(path) if path.exists() else []


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())
