"""results/pretrained.csv: a published model, adapted by each system for the same CPU time."""

import json
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lexbridge.atomic import replacing_folder, write_json, write_lines
from lexbridge.corpus.prepared import seeded_hash
from lexbridge.corpus.segments import stored_lines
from lexbridge.experiments.runs import UNADAPTED, FromScratch, Line
from lexbridge.experiments.tables import Recorded, publish_table
from lexbridge.pipelines import domains
from lexbridge.pipelines.cache import digest
from lexbridge.pipelines.recipe import Recipe
from lexbridge.pipelines.translation import TransformerModel, open_published
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import Decoding, Sample, TextSettings
from lexbridge.translation.folder import SIDES, Architecture
from lexbridge.translation.translator import open_translator, scorer
from lexbridge.translation.units import WordTokenizer

_BASELINE = "fine_tuning"
_COLUMNS = ["task", "test_set", "cpu_minutes", "system", "data", "sentences", "bleu"]
_COLUMNS += ["bleu_interval", "over_fine_tuning", "p_value", "chrf", "length_ratio"]
_COLUMNS += ["sentences_per_cpu_second", "vocabulary", "tokens", "dev_loss", "updates"]
_COLUMNS += ["cpu_seconds", "peak_mb"]


def train(
    recipe: Recipe,
    from_scratch: FromScratch | None,
    languages: list[str],
    compute: Compute,
    base: Path,
    text: Path,
    tokenizer_models: list[Path],
    model: Path,
    record: Path,
) -> None:
    """Run one system as `adapt` would. A killed job resumes from a folder beside `record`."""
    from lexbridge.pipelines import fitting

    inputs = [recipe.training_key(), from_scratch, languages, base, text, tokenizer_models]
    runs = record.parent / f"unfinished.{digest(inputs)[:16]}"
    start: fitting.Model
    if from_scratch:
        files = iter(tokenizer_models)
        for side, code, settings in zip(SIDES, languages, from_scratch.texts, strict=True):
            file = next(files) if settings.tokenizer_model else None
            domains.tokenizer(code, settings, file, runs / side)
        architecture = Architecture(**dict(from_scratch.transformer))
        start = TransformerModel(runs, None, languages, architecture)
    else:
        start = open_published(base)
    start.point(languages, None)
    fitting.train(start, text, recipe, compute, runs)
    with replacing_folder(model) as folder:
        facts = fitting.write_model(start, runs, recipe, folder)
    write_json(record, facts | {"vocabulary": facts["vocabulary"].get("mode")})
    for unfinished in record.parent.glob("unfinished.*"):
        shutil.rmtree(unfinished)


def draw_sample(sample: Sample, languages: list[str], seed: int, text: Path, out: Path) -> None:
    """Write the sample as the part `test` of a folder of its own."""
    rows = list(domains.read_part(text, sample.part, languages))
    if sample.most_words:
        rows = [row for row in rows if len(row.texts[0].split()) <= sample.most_words]
    rows.sort(key=lambda row: seeded_hash(row.texts[0], seed))
    with replacing_folder(out) as folder:
        domains.write_part(folder, "test", languages, rows[: sample.sentences])


def decode(
    decoding: Decoding, languages: list[str], model: Path, sample: Path, out: Path, record: Path
) -> None:
    """Translate on one core, and record the speed without the time to open the model."""
    translator = open_translator(model, **dict(decoding))
    sentences = stored_lines(sample / f"test.{languages[0]}")
    start = time.process_time()
    translations = list(translator.translate(sentences))
    speed = len(translations) / (time.process_time() - start)
    write_lines(out, translations)
    architecture = json.loads((model / "lexbridge.json").read_bytes())["architecture"]
    write_json(record, {"sentences_per_cpu_second": speed, "tokens": architecture.get("tokens")})


def table(
    rows: list[Line],
    targets: dict[str, tuple[str, TextSettings]],
    tokenizer_models: dict[str, Path],
    recorded: Recorded,
    translations: list[Path],
    sources: list[Path],
    out: Path,
) -> None:
    """`targets` has each task's target language, and `tokenizer_models` any model file for it.

    `translations` has a file for each of `rows`.
    The bootstrap compares each system with plain fine-tuning at the same CPU time.
    """
    groups: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    output_of = dict(zip(rows, translations, strict=True))
    for line in output_of:
        groups[line[:3]].append(line)
    results, metrics, training = [], dict[str, str](), {}
    for (task, test_set, _), group in groups.items():
        group.sort(key=lambda line: line.system != _BASELINE)
        language, text = targets[task]
        runs = [output_of[line].parent for line in group]
        outputs = [list(stored_lines(run / f"{test_set}.txt")) for run in runs]
        references = list(stored_lines(runs[0].parent / "samples" / test_set / f"test.{language}"))
        with tempfile.TemporaryDirectory() as scratch:
            domains.tokenizer(language, text, tokenizer_models.get(task), Path(scratch) / "words")
            metric = scorer(references, WordTokenizer(Path(scratch) / "words"))
            scores, tests = list(map(metric.scores, outputs)), metric.bootstrap(outputs)
        for line, run, score, (interval, p_value) in zip(group, runs, scores, tests, strict=True):
            row = line._asdict() | score | {"sentences": len(references), "bleu_interval": interval}
            if group[0].system == _BASELINE and line.system != _BASELINE:
                margin = float(score["bleu"]) - float(scores[0]["bleu"])
                row |= {"over_fine_tuning": margin, "p_value": p_value}
            if line.system != UNADAPTED:
                record = training[f"{task}/{run.name}"] = json.loads(
                    (run / "training.json").read_bytes()
                )
                row |= {key: record[key] for key in ("vocabulary", "updates", "peak_mb")}
                row["dev_loss"] = record["history"][-1]["dev_loss"]
                row["cpu_seconds"] = record["cpu_seconds"] + record["trial_seconds"]
            results.append(row | json.loads((run / f"{test_set}.speed.json").read_bytes()))
            metrics |= {
                f"{task} {name}": str(score[f"{name}_signature"]) for name in ("bleu", "chrf")
            }
    whole = [dict.fromkeys(_COLUMNS) | row for row in results]
    publish_table(
        out, whole, _COLUMNS, settings=recorded, inputs=sources, metrics=metrics, training=training
    )
