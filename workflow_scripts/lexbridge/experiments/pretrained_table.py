"""results/pretrained.csv: a published model, adapted by each system for the same CPU time."""

import shutil
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing_folder, write_json, write_lines
from lexbridge.corpus.prepared import seeded_hash
from lexbridge.corpus.segments import stored_lines
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.translation import (
    name_recall,
    piece_scores,
    protected_pieces,
    rare_names,
    straight_apostrophes,
    term_scores,
    wanted_terms,
)
from lexbridge.experiments.runs import UNADAPTED, FromScratch, Line, Way
from lexbridge.experiments.tables import Recorded, publish_table, read_json
from lexbridge.experiments.term_table import read_glossary
from lexbridge.formats.manifest import MANIFEST
from lexbridge.pipelines import domains
from lexbridge.pipelines.cache import digest
from lexbridge.pipelines.recipe import Recipe
from lexbridge.pipelines.translation import TransformerModel, open_published
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import (
    FINE_TUNING,
    Decoding,
    PretrainedTask,
    Sample,
    TextSettings,
)
from lexbridge.translation.checked import Translation, translate_checked
from lexbridge.translation.folder import SIDES, Architecture
from lexbridge.translation.glossary import load_glossary
from lexbridge.translation.translator import open_translator, scorer
from lexbridge.translation.units import WordTokenizer

_GLOSSARY = "glossary.tsv"
_COLUMNS = ["task", "test_set", "cpu_minutes", "system", "way", "data", "sentences", "bleu"]
_COLUMNS += ["bleu_interval", "over_unadapted", "over_fine_tuning", "p_value", "chrf"]
_COLUMNS += ["length_ratio", "with_pieces", "pieces_kept", "losses_marked", "marked", "terms"]
_COLUMNS += ["terms_out", "names", "names_right", "names_exact", "sentences_per_cpu_second"]
_COLUMNS += ["time_over_plain", "vocabulary", "tokens", "adapted_share", "dev_loss", "updates"]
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
    from lexbridge.pipelines.guard import choose_share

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
    choice = choose_share(start, runs, text, recipe, compute)
    with replacing_folder(model) as folder:
        if choice["share"]:
            fitting.write_model(start, runs, choice["share"], recipe, folder)
        else:  # `adapt` would leave its user with the original
            shutil.copytree(base, folder, dirs_exist_ok=True)
    facts = fitting.best_record(runs, recipe) | choice
    write_json(record, facts | {"vocabulary": facts["vocabulary"].get("mode")})
    for unfinished in record.parent.glob("unfinished.*"):
        shutil.rmtree(unfinished)


def draw_sample(
    sample: Sample, languages: list[str], seed: int, text: Path, terms: Path | None, out: Path
) -> None:
    """Write the sample as the part `test` of a folder of its own, with the task's glossary.

    The glossary holds for the whole text: each of the `terms` has its commonest translation.
    """
    translations: dict[str, Counter[str]] = defaultdict(Counter)
    for term, translation in read_glossary(terms) if terms else ():
        translations[term][translation] += 1
    glossary = {term: counts.most_common(1)[0][0] for term, counts in sorted(translations.items())}

    def qualifies(source: str, reference: str) -> bool:
        if sample.most_words and len(source.split()) > sample.most_words:
            return False
        if sample.holding == "pieces":
            return bool(protected_pieces(source, reference))
        if sample.holding == "terms":
            return bool(wanted_terms(source, glossary))
        if sample.holding == "neither":
            return not protected_pieces(source, source) and not wanted_terms(source, glossary)
        return True

    rows = [row for row in domains.read_part(text, sample.part, languages) if qualifies(*row.texts)]
    if not rows:
        raise LexbridgeError(f"No pair of `{sample.part}` suits the test set `{out.name}`.")
    rows.sort(key=lambda row: seeded_hash(row.texts[0], seed))
    with replacing_folder(out) as folder:
        domains.write_part(folder, "test", languages, rows[: sample.sentences])
        if glossary:
            write_lines(folder / _GLOSSARY, map("\t".join, [languages, *glossary.items()]))


def decode(
    decoding: Decoding,
    languages: list[str],
    way: Way,
    model: Path,
    sample: Path,
    out: Path,
    record: Path,
) -> None:
    """Translate on one core, and record the speed without the time to open model and glossary."""
    translator = open_translator(model, **dict(decoding))
    glossary = load_glossary([sample / _GLOSSARY], languages) if way == "glossary" else None
    sentences = list(stored_lines(sample / f"test.{languages[0]}"))
    start = time.process_time()
    if way == "plain":
        translations = [Translation(text, 1.0) for text in translator.translate(sentences)]
    else:
        translations = list(translate_checked(translator, sentences, glossary))
    speed = len(translations) / (time.process_time() - start)
    write_lines(out, (translation.text for translation in translations))
    tokens = read_json(model / MANIFEST)["architecture"].get("tokens")
    failed = [translation.failed for translation in translations]
    write_json(record, {"sentences_per_cpu_second": speed, "tokens": tokens, "failed": failed})


def table(
    rows: list[Line],
    tasks: dict[str, PretrainedTask],
    texts: dict[str, TextSettings],
    tokenizer_models: dict[str, Path],
    recorded: Recorded,
    translations: list[Path],
    sources: list[Path],
    out: Path,
) -> None:
    """`texts` and `tokenizer_models` make each task's target tokenizer.

    `translations` has a file for each of `rows`.
    The bootstrap compares each system with plain fine-tuning at the same CPU time.
    """
    output_of = dict(zip(rows, translations, strict=True))
    groups: dict[Line, list[Line]] = defaultdict(list)
    for line in sorted(rows, key=lambda line: line.system != FINE_TUNING):
        groups[line._replace(system=FINE_TUNING)].append(line)
    results, metrics, training = {}, dict[str, str](), {}
    for (name, test_set, *_), group in groups.items():
        task, files = tasks[name], [output_of[line] for line in group]
        with tempfile.TemporaryDirectory() as scratch:
            words = Path(scratch) / "words"
            domains.tokenizer(task.languages[1], texts[name], tokenizer_models.get(name), words)
            scores = _scores(task, test_set, files, WordTokenizer(words))
        for line, file, score in zip(group, files, scores, strict=True):
            results[line] = line._asdict() | score
            if line.system != UNADAPTED:
                record = read_json(file.with_name("training.json"))
                training[f"{name}/{file.parent.name}"] = record
                results[line] |= _training_figures(record)
            metrics |= {f"{name} {key}": score[f"{key}_signature"] for key in ("bleu", "chrf")}
    whole = [dict.fromkeys(_COLUMNS) | results[line] | _compared(line, results) for line in rows]
    publish_table(
        out, whole, _COLUMNS, settings=recorded, inputs=sources, metrics=metrics, training=training
    )


def _scores(
    task: PretrainedTask, test_set: str, files: list[Path], words: WordTokenizer
) -> list[dict[str, Any]]:
    """The figures of each file of translations. A p-value is against the first."""
    folder = files[0].parents[1]
    sample = folder / "samples" / test_set
    sources, references = (list(stored_lines(sample / f"test.{code}")) for code in task.languages)
    outputs = [list(stored_lines(file)) for file in files]
    metric = scorer(straight_apostrophes(references), words)
    tests = metric.bootstrap(list(map(straight_apostrophes, outputs)))
    results = []
    for file, output, (interval, p_value) in zip(files, outputs, tests, strict=True):
        figures = read_json(file.with_suffix(".json"))
        figures |= {"sentences": len(output), "bleu_interval": interval, "p_value": p_value}
        figures |= metric.scores(straight_apostrophes(output))
        figures |= piece_scores(sources, references, output, list(map(bool, figures["failed"])))
        if task.glossary:
            _, *entries = (line.split("\t") for line in stored_lines(sample / _GLOSSARY))
            figures |= term_scores(sources, output, dict(entries))
        if task.tests[test_set].names:
            trained_on = stored_lines(folder / "text" / f"train.{task.languages[1]}")
            figures |= name_recall(rare_names(sources, references, trained_on), output)
        results.append(figures)
    return results


def _training_figures(record: dict[str, Any]) -> dict[str, Any]:
    figures = {key: record[key] for key in ("vocabulary", "updates", "peak_mb")}
    figures["adapted_share"] = record["share"]
    figures["dev_loss"] = record["history"][-1]["dev_loss"]
    figures["cpu_seconds"] = record["cpu_seconds"] + record["trial_seconds"]
    return figures


def _compared(line: Line, results: dict[Line, dict[str, Any]]) -> dict[str, Any]:
    """A row's lead in BLEU over its two baselines, and its time as a multiple of plain search's."""
    own, others = results[line], {other: row for other, row in results.items() if other != line}
    figures: dict[str, Any] = {"p_value": None}
    if unadapted := others.get(line._replace(system=UNADAPTED, cpu_minutes="0")):
        figures["over_unadapted"] = own["bleu"] - unadapted["bleu"]
    if fine_tuning := others.get(line._replace(system=FINE_TUNING)):
        figures["over_fine_tuning"] = own["bleu"] - fine_tuning["bleu"]
        figures["p_value"] = own["p_value"]
    if plain := others.get(line._replace(way="plain")):
        speed = "sentences_per_cpu_second"
        figures["time_over_plain"] = plain[speed] / own[speed]
    return figures
