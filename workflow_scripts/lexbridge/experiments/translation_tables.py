"""Sato et al.'s tables and figure, from each model's translations and scores."""

from pathlib import Path

import pandas as pd

from lexbridge.atomic import replacing
from lexbridge.corpus.prepared import seeded_hash
from lexbridge.corpus.segments import stored_lines
from lexbridge.evaluation.translation import new_terms
from lexbridge.experiments.papers import published_bleu
from lexbridge.experiments.runs import Cell
from lexbridge.experiments.tables import (
    DataKind,
    Recorded,
    data_kind,
    pivot,
    publish_table,
    read_json,
    read_table,
    show_table,
    write_table,
)
from lexbridge.formats.tables import guard_formula
from lexbridge.pipelines.domains import known_words, word_types
from lexbridge.reports.page import line_style
from lexbridge.settings.translation import FINE_TUNING
from lexbridge.translation.translator import scorer
from lexbridge.translation.units import WordTokenizer

_FROM_TRAINING = ("rate", "cpu_seconds", "trial_seconds", "peak_mb")
_LONG = [
    *("system", "level", "pairs", "data", "seed", "scored_on", "sentences"),
    *("bleu", "bleu_interval", "over_fine_tuning", "p_value", "chrf", "length_ratio"),
    *("unknown_source", "unknown_reference", "new_term_recall", *_FROM_TRAINING),
    *("published_bleu", "bleu_signature", "chrf_signature"),
]
_SPACES = [
    *("base", "system", "data", "seed", "bleu", "bleu_interval"),
    *("source_distance", "target_distance", "source_scale", "target_scale"),
]
_SHORT = 20  # words in a source sentence of Table 4


def long_form(
    cells: list[Cell],
    recorded: Recorded,
    scores: list[Path],
    translations: list[Path],
    training: list[Path],
    text: Path,
    tokenizer: Path,
    sources: list[Path],
    out: Path,
) -> None:
    """A row for each model, with a paired bootstrap against plain fine-tuning where that ran.

    `scores` and `translations` have a file for each cell, and `training` for each that was trained.
    """
    part = translations[0].stem
    runs = {path.parent: read_json(path) for path in training}
    rows = []
    for cell, path in zip(cells, scores, strict=True):
        row = read_json(path) | cell._asdict() | {"scored_on": part}
        if data_kind(recorded) == "real" and part == "test":
            row["published_bleu"] = published_bleu(cell.system, cell.level, out.stem, cell.pairs)
        rows.append(row | {key: runs.get(path.parent, {}).get(key) for key in _FROM_TRAINING})

    words = WordTokenizer(tokenizer)
    metric = scorer(list(stored_lines(text / f"{part}.{words.language}")), words)
    for baseline in (n for n, cell in enumerate(cells) if cell.system == FINE_TUNING):
        compared = [
            baseline,
            *(n for n, cell in enumerate(cells) if _comparable(cell, cells[baseline])),
        ]
        tests = metric.bootstrap([list(stored_lines(translations[n])) for n in compared])
        for n, (interval, p_value) in zip(compared, tests, strict=True):
            margin = rows[n]["bleu"] - rows[baseline]["bleu"]
            rows[n] |= {"bleu_interval": interval, "over_fine_tuning": margin, "p_value": p_value}
    for row, path in zip(rows, translations, strict=True):
        if "bleu_interval" not in row:
            [(row["bleu_interval"], _)] = metric.bootstrap([list(stored_lines(path))])
    publish_table(
        out,
        rows,
        _LONG,
        settings=recorded,
        inputs=sources,
        metrics={name: rows[0][f"{name}_signature"] for name in ("bleu", "chrf")}
        | {"bootstrap": "paired|resamples:1000"},
        training={"/".join(folder.parts[-4:]): run for folder, run in runs.items()},
    )


def _comparable(cell: Cell, baseline: Cell) -> bool:
    """Whether another model has the baseline's level and seed, and its in-domain pairs or none."""
    alike = (cell.level, cell.seed) == (baseline.level, baseline.seed)
    return alike and cell.pairs in ("0", baseline.pairs) and cell != baseline


def wide_form(levels: list[str], long: Path, out: Path) -> None:
    """The mean BLEU over the seeds, by system and level."""
    means = pivot(read_table(long), "system", "level", "bleu", decimals=2)
    write_table(out, means.reset_index(), ["system", *levels])
    show_table(out)


def spaces(bases: dict[str, str], long: Path, distances: list[Path], out: Path) -> None:
    """Each row of `long`, with its system's base, and with its file of `distances`."""
    scores = read_table(long).to_dict("records")
    rows = [
        {"base": bases[row["system"]]} | row | read_json(path)
        for row, path in zip(scores, distances, strict=True)
    ]
    write_table(out, rows, _SPACES)
    show_table(out)


def figure3(
    domains: list[str],
    level: str,
    data: DataKind,
    systems: list[str],
    long: Path,
    table: Path,
    picture: Path,
) -> None:
    """BLEU against the number of in-domain pairs. A place in `systems` gives each its colour."""
    from matplotlib.figure import Figure

    means = pivot(read_table(long), "system", "pairs", "bleu", decimals=2)
    points = pd.Series(means.stack(), name="bleu").reset_index().query("bleu != ''")
    write_table(table, points, ["system", "pairs", "bleu"])

    points = points.astype({"pairs": int, "bleu": float})
    figure = Figure(figsize=(5, 3.8), layout="constrained")
    axes = figure.subplots()
    for system in means.index:
        line = points[points["system"] == system].sort_values("pairs")
        style = line_style(systems.index(system))
        if line["pairs"].any():
            axes.plot(
                line["pairs"],
                line["bleu"],
                style["marker"] + "-",
                color=style["color"],
                label=system,
            )
        else:  # it uses no in-domain pairs
            axes.axhline(line["bleu"].item(), linestyle=":", color=style["color"], label=system)
    sizes = sorted(set(points["pairs"]) - {0})
    axes.set(xscale="log", xlabel="In-domain pairs", ylabel="BLEU", ylim=(0, None))
    title = f"{' to '.join(domains)}, {level} level"
    axes.set_title(title + (" (synthetic data)" if data == "synthetic" else ""), parse_math=False)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(picture) as scratch:
        figure.savefig(scratch, format="png", dpi=180)


def table4(
    systems: list[str],
    examples: int,
    seed: int,
    data: DataKind,
    text: Path,
    tokenizers: list[Path],
    known: list[Path],
    translations: list[Path],
    out: Path,
) -> None:
    """Test pairs with a term on each side that the source domain lacks: short ones, by a hash.

    The choice never looks at a system's output. `tokenizers` and `known` have both languages.
    """
    source, target = sides = list(map(WordTokenizer, tokenizers))
    texts, terms = [], []
    for side, vocabulary in zip(sides, map(known_words, known), strict=True):
        texts.append(list(stored_lines(text / f"test.{side.language}")))
        terms.append([new_terms(side.split(line), vocabulary) for line in texts[-1]])
    chosen = [n for n, both in enumerate(zip(*terms, strict=True)) if all(both)]
    chosen.sort(key=lambda n: (len(source.split(texts[0][n])) > _SHORT, seeded_hash(n, seed)))
    outputs = [list(stored_lines(path)) for path in translations]
    rows = []
    for n in chosen[:examples]:
        versions = {"source": (texts[0][n], terms[0][n]), "reference": (texts[1][n], terms[1][n])}
        for system, lines in zip(systems, outputs, strict=True):
            produced = set(map(str.lower, target.split(lines[n])))
            versions[system] = lines[n], [term for term in terms[1][n] if term.lower() in produced]
        rows += [
            {"line": n + 1, "system": name, "data": data}
            | {"text": guard_formula(sentence), "new_terms": guard_formula(" ".join(found))}
            for name, (sentence, found) in versions.items()
        ]
    write_table(out, rows, ["line", "system", "text", "new_terms", "data"])


def corpus_stats(
    domains: list[str],
    languages: list[str],
    pairs: int | None,
    data: DataKind,
    texts: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    """`texts` has the source and the target domain; `tokens` both languages of each in turn."""
    source, target = (read_json(text / "pairs.json") for text in texts)
    rows: list[tuple] = [("domain", *domains)]
    rows += [(f"{part} pairs", source[part], target[part]) for part in ("train", "dev", "test")]
    rows.append(("fine-tuning pairs", None, min(target["train"], pairs or target["train"])))
    for place, code in enumerate(languages):
        old, new = types = [set(word_types(folder)) for folder in tokens[place::2]]
        shared = len(old & new)
        shares = [round(100 * shared / len(domain_types), 1) for domain_types in types]
        rows.append((f"word types ({code})", len(old), len(new)))
        rows.append((f"shared types ({code})", shared, shared))
        rows.append((f"shared types in % ({code})", *shares))
    columns = ["quantity", "source_domain", "target_domain", "data"]
    write_table(out, [dict(zip(columns, (*row, data), strict=True)) for row in rows], columns)
