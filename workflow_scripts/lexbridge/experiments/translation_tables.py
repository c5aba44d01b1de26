"""The steps from translation scores to Sato et al.'s tables and figure."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from lexbridge.adaptation.domain import known_words, word_types
from lexbridge.adaptation.words import Words
from lexbridge.atomic import write_json
from lexbridge.corpus.lines import own_lines
from lexbridge.corpus.split import seeded_hash
from lexbridge.evaluation.terms import new_terms
from lexbridge.experiments import provenance
from lexbridge.experiments.figure3 import draw_figure3
from lexbridge.experiments.published import published_bleu
from lexbridge.experiments.tables import BLEU_COLUMNS, Row, read_rows, text_cell, write_rows
from lexbridge.stages.translation_scores import scorer

log = logging.getLogger(__name__)

_BASELINE = "fine_tuning"
_SHORT = 20  # words in a source sentence of Table 4


def long(
    settings: dict[str, Any],
    scores: list[Path],
    outputs: list[Path],
    training: list[Path],
    text: Path,
    tokenizer: Path,
    sources: list[Path],
    out: Path,
    sidecar: Path,
) -> None:
    """A row for each model, with a paired bootstrap against plain fine-tuning where that ran."""
    record = provenance.describe(settings["provenance"], sources)
    runs = {path.parent: json.loads(path.read_bytes()) for path in training}
    rows = []
    for cell, path in zip(settings["cells"], scores, strict=True):
        run = runs.get(path.parent, {})
        row = json.loads(path.read_bytes()) | cell | {"scored_on": outputs[0].stem}
        row |= {key: run.get(key) for key in ("rate", "cpu_seconds", "trial_seconds", "peak_mb")}
        if record["data"] == "real" and row["scored_on"] == "test":
            row["published_bleu"] = published_bleu(
                cell["system"], cell["level"], out.stem, cell["pairs"]
            )
        rows.append(row | {"data": record["data"]})

    words = Words(tokenizer)
    judge = scorer(list(own_lines(text / f"{outputs[0].stem}.{words.language}")), words)
    for baseline in (row for row in rows if row["system"] == _BASELINE):
        rivals = [n for n, row in enumerate(rows) if _comparable(row, baseline)]
        rivals.sort(key=lambda n: rows[n] is not baseline)
        results = judge.bootstrap([list(own_lines(outputs[n])) for n in rivals])
        for n, (interval, p) in zip(rivals, results, strict=True):
            margin = rows[n]["bleu"] - baseline["bleu"]
            rows[n] |= {"bleu_interval": interval, "over_fine_tuning": margin, "p_value": p}
    write_rows(out, BLEU_COLUMNS, rows)
    record["metrics"] = {name: rows[0][f"{name}_signature"] for name in ("bleu", "chrf")}
    record["metrics"]["bootstrap"] = "paired|resamples:1000"
    record["training"] = {"/".join(folder.parts[-4:]): run for folder, run in runs.items()}
    write_json(sidecar, record)


def _comparable(row: Row, baseline: Row) -> bool:
    same = all(row[key] == baseline[key] for key in ("level", "seed"))
    return same and row["pairs"] in ("0", baseline["pairs"])


def _mean_bleu(long: Path, column: Callable[[Row], str]) -> dict[str, dict[str, str]]:
    """BLEU over the seeds, by system and column."""
    cells: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in read_rows(long):
        cells[row["system"]][column(row)].append(float(row["bleu"]))
    return {
        system: {name: f"{fmean(seeds):.2f}" for name, seeds in own.items()}
        for system, own in cells.items()
    }


def wide(settings: dict[str, Any], long: Path, out: Path) -> None:
    cells = _mean_bleu(long, lambda row: row["level"])
    rows = [{"system": system, **levels} for system, levels in cells.items()]
    write_rows(out, ["system", *settings["levels"]], rows)
    log.info("BLEU, written to %s:\n%s", out.absolute(), out.read_text("utf-8"))


def figure3(settings: dict[str, Any], long: Path, table: Path, picture: Path) -> None:
    rows = [
        {"system": system, "pairs": pairs, "bleu": bleu}
        for system, own in _mean_bleu(long, lambda row: row["pairs"]).items()
        for pairs, bleu in own.items()
    ]
    write_rows(table, ["system", "pairs", "bleu"], rows)
    draw_figure3(picture, rows, settings["title"])


def table4(
    settings: dict[str, Any],
    text: Path,
    tokenizers: list[Path],
    known: list[Path],
    outputs: list[Path],
    out: Path,
) -> None:
    """Test pairs with a term on each side that the source domain lacks: short ones, by a hash.

    The choice never looks at a system's output.
    """
    words, familiar = list(map(Words, tokenizers)), list(map(known_words, known))
    texts = [list(own_lines(text / f"test.{own.language}")) for own in words]
    tokens = [list(map(own.split, lines)) for own, lines in zip(words, texts, strict=True)]
    terms = [[new_terms(s, old) for s in own] for own, old in zip(tokens, familiar, strict=True)]
    fitting = [n for n in range(len(texts[0])) if terms[0][n] and terms[1][n]]
    fitting.sort(key=lambda n: (len(tokens[0][n]) > _SHORT, seeded_hash(n, settings["seed"])))
    translations = dict(
        zip(settings["systems"], (list(own_lines(p)) for p in outputs), strict=True)
    )
    rows = []
    for n in fitting[: settings["examples"]]:
        shown = {"source": (texts[0][n], terms[0][n]), "reference": (texts[1][n], terms[1][n])}
        for system, lines in translations.items():
            produced = set(map(str.lower, words[1].split(lines[n])))
            shown[system] = lines[n], [term for term in terms[1][n] if term.lower() in produced]
        rows += [
            {"line": n + 1, "system": name, "data": settings["data"]}
            | {"text": text_cell(line), "new_terms": text_cell(" ".join(own))}
            for name, (line, own) in shown.items()
        ]
    write_rows(out, ["line", "system", "text", "new_terms", "data"], rows)


def corpus_stats(
    settings: dict[str, Any], texts: list[Path], tokens: list[Path], out: Path
) -> None:
    """`texts` has the source and the target domain; `tokens` both languages of each in turn."""
    source, target = (json.loads((text / "pairs.json").read_bytes()) for text in texts)
    rows: list[tuple] = [("domain", *settings["domains"])]
    rows += [(f"{part} pairs", source[part], target[part]) for part in ("train", "dev", "test")]
    rows.append(("fine-tuning pairs", None, min(target["train"], settings["pairs"] or 1e99)))
    for place, code in enumerate(settings["languages"]):
        old, new = (set(word_types(folder)) for folder in tokens[place::2])
        shared = len(old & new)
        rows.append((f"word types ({code})", len(old), len(new)))
        rows.append((f"shared types ({code})", shared, shared))
        shares = (round(100 * shared / len(own), 1) for own in (old, new))
        rows.append((f"shared types in % ({code})", next(shares), next(shares)))
    columns = ["quantity", "source_domain", "target_domain", "data"]
    write_rows(
        out, columns, (dict(zip(columns, (*r, settings["data"]), strict=True)) for r in rows)
    )
